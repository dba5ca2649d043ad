/** What the program and the Pulumi API both ask of the AWS provider. */
package dev.gracefuldrain.lookup;
