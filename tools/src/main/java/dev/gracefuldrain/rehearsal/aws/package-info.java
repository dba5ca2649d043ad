/** A local AWS on loopback. It speaks the real wire formats and refuses what the real one refuses. */
package dev.gracefuldrain.rehearsal.aws;
