/** The dispatcher: the Lambda function that starts each drain and sees that it ends. */
package dev.gracefuldrain.dispatcher;
