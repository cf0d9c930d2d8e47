/** Settings, read and checked once when a connection opens. */
@NullMarked
package dev.cellguard.internal.config;

import org.jspecify.annotations.NullMarked;
