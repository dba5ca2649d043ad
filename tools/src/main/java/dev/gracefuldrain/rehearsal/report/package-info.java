/** A rehearsal as one HTML page that needs no network and runs no script. */
package dev.gracefuldrain.rehearsal.report;
