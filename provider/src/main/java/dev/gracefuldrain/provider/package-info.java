/** Serves the component and the fleet to Pulumi programs in any language. */
package dev.gracefuldrain.provider;
