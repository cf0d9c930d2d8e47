/** The program behind {@code ./dev demo}. */
@NullMarked
package dev.cellguard.demo;

import org.jspecify.annotations.NullMarked;
