/**
 * The buffered mutators of guarded connections.
 *
 * <p>A {@code Backlog} takes the caller's writes and makes callers wait. Its {@code MutationSender}
 * cuts them into batches that keep each row in order, and hands those to the retry engine. The
 * blocking and the asynchronous mutator only adapt a backlog to HBase's interfaces.
 */
@NullMarked
package dev.cellguard.internal.mutator;

import org.jspecify.annotations.NullMarked;
