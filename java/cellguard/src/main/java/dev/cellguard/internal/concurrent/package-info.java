/** A connection's threads, and the ways to wait for them. */
@NullMarked
package dev.cellguard.internal.concurrent;

import org.jspecify.annotations.NullMarked;
