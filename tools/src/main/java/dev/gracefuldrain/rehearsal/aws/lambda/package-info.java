/** Functions, run from their real zip under AWS's runtime interface client. */
package dev.gracefuldrain.rehearsal.aws.lambda;
