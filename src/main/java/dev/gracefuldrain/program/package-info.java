/** What {@code pulumi up} runs. */
package dev.gracefuldrain.program;
