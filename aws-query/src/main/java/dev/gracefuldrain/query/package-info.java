/** The one client for AWS's Query protocol. The dispatcher and the tools both compile it from here. */
package dev.gracefuldrain.query;
