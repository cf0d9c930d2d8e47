/** One way to talk to a table, whether the stock client underneath is blocking or asynchronous. */
@NullMarked
package dev.cellguard.internal.backend;

import org.jspecify.annotations.NullMarked;
