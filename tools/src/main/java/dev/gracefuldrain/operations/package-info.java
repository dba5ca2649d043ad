/** What an operator does to a deployed stack, through AWS's APIs alone. */
package dev.gracefuldrain.operations;
