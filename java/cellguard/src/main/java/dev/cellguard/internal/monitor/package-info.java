/** Keeps this JVM's metrics, shows them over JMX and passes them to listeners. */
@NullMarked
package dev.cellguard.internal.monitor;

import org.jspecify.annotations.NullMarked;
