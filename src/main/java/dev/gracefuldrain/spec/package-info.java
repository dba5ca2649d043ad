/** What to drain and how: immutable values that know nothing of Pulumi or AWS clients. */
package dev.gracefuldrain.spec;
