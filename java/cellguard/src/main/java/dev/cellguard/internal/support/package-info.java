/** Small tools that the other internal packages share. */
@NullMarked
package dev.cellguard.internal.support;

import org.jspecify.annotations.NullMarked;
