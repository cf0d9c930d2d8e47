/** Turns a caller's mutations into what is stored: measuring, encoding and refusing. */
@NullMarked
package dev.cellguard.internal.write;

import org.jspecify.annotations.NullMarked;
