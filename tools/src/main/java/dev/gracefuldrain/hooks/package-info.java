/** The files that a deploy in place runs, before it stops the workers and after it has started them. */
package dev.gracefuldrain.hooks;
