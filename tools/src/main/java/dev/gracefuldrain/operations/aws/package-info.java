/** The connection to an account, and the calls that more than one command makes. */
package dev.gracefuldrain.operations.aws;
