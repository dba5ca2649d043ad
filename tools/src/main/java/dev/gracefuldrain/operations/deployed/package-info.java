/** Finds what is deployed in an account, by any program and any version, with no config and no Pulumi state. */
package dev.gracefuldrain.operations.deployed;
