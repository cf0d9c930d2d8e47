/**
 * The Java side of the Rust core: loading it, and the stored format and size rules that it owns.
 */
@NullMarked
package dev.cellguard.internal.codec;

import org.jspecify.annotations.NullMarked;
