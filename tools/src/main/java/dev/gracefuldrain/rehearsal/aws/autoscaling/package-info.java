/** Groups, lifecycle hooks and warm pools. */
package dev.gracefuldrain.rehearsal.aws.autoscaling;
