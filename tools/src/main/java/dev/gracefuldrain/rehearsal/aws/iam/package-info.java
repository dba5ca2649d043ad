/** Roles, their credentials, and the evaluation of policies. */
package dev.gracefuldrain.rehearsal.aws.iam;
