/** Plans reads, and turns the stored cells that they return into true values. */
@NullMarked
package dev.cellguard.internal.read;

import org.jspecify.annotations.NullMarked;
