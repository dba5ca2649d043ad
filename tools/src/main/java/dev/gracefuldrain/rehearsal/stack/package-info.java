/** Runs the real program under Pulumi mocks, against a made-up account. */
package dev.gracefuldrain.rehearsal.stack;
