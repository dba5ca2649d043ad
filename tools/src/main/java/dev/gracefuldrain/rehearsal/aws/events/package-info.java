/** EventBridge's default bus. */
package dev.gracefuldrain.rehearsal.aws.events;
