/** A local stand-in for an EC2 instance: real processes, in namespaces of their own. */
package dev.gracefuldrain.rehearsal.instance;
