/** Keeps filters right although servers see envelopes and chunks in place of values. No I/O. */
@NullMarked
package dev.cellguard.internal.filter;

import org.jspecify.annotations.NullMarked;
