/** What the drain script knows about programs. It is not API. */
package dev.gracefuldrain.catalog;
