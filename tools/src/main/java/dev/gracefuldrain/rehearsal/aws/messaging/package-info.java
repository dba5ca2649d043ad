/** SNS topics and SQS queues, which keep what they are sent. */
package dev.gracefuldrain.rehearsal.aws.messaging;
