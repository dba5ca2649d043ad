/** What a drain's steps would find on an instance, with jobs that keep their own record of what became of them. */
package dev.gracefuldrain.rehearsal.workload;
