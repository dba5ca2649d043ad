/**
 * The Pulumi API: {@link dev.gracefuldrain.GracefulDrainComponent} drains one group, and {@link
 * dev.gracefuldrain.GracefulDrainFleet} many.
 */
package dev.gracefuldrain;
