/** Reads an account, and writes a first stack file for it. */
package dev.gracefuldrain.operations.report;
