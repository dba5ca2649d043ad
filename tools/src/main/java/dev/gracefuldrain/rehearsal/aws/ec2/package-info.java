/** Instances and their metadata service. */
package dev.gracefuldrain.rehearsal.aws.ec2;
