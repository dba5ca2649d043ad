/** The HTTP side of the local AWS: signatures, protocols, injected faults and the journal of calls. */
package dev.gracefuldrain.rehearsal.aws.wire;
