/** What all local services share: the account's identity, its lock, its threads and its switches. */
package dev.gracefuldrain.rehearsal.aws.account;
