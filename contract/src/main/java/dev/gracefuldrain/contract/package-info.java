/** What the script, the dispatcher and the tools agree on. It needs only the JDK, and is not part of the Java API. */
package dev.gracefuldrain.contract;
