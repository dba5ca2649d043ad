/** Scales a busy local instance in, through a stack's real artefacts, and judges what became of its work. */
package dev.gracefuldrain.rehearsal;
