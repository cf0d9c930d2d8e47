/** The course of each action, written once for the blocking and the asynchronous client. */
@NullMarked
package dev.cellguard.internal.table;

import org.jspecify.annotations.NullMarked;
