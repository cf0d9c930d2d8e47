/**
 * The buffered mutators of guarded connections.
 *
 * <p>A {@code Backlog} takes the caller's writes and makes callers wait. Its {@code Courier} sends
 * them in the background, keeping each row in order, while rows of absent regions wait at their
 * gates. The blocking and the asynchronous mutator only adapt a backlog to HBase's interfaces.
 */
@NullMarked
package dev.cellguard.internal.mutator;

import org.jspecify.annotations.NullMarked;
