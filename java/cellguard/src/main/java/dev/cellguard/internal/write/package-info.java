/** Turns a caller's mutations into what is stored: measuring, encoding and refusing. No I/O. */
@NullMarked
package dev.cellguard.internal.write;

import org.jspecify.annotations.NullMarked;
