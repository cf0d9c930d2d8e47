/** Keeps the blocks of the largest values as objects in a Hadoop file system. */
@NullMarked
package dev.cellguard.internal.external;

import org.jspecify.annotations.NullMarked;
