/** The commands of {@code scripts/graceful-drain}. */
package dev.gracefuldrain.cli;
