/** Drains as they happen: list them, end them, or start one on purpose. */
package dev.gracefuldrain.operations.drains;
