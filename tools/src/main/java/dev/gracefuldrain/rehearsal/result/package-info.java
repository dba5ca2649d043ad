/** What a rehearsal saw, as plain values. Times are seconds since the environment's instance was given its work. */
package dev.gracefuldrain.rehearsal.result;
