/** The commands that check and remove stored values: verify, gc and purge. */
@NullMarked
package dev.cellguard.cli.upkeep;

import org.jspecify.annotations.NullMarked;
