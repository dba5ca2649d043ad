/** Stack config to specs: strictly, with all errors at once, and the same way for the CLI as for {@code pulumi up}. */
package dev.gracefuldrain.config;
