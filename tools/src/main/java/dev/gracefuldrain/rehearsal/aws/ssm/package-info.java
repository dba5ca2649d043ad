/** Run Command, and the agent that runs a document on a local instance. */
package dev.gracefuldrain.rehearsal.aws.ssm;
