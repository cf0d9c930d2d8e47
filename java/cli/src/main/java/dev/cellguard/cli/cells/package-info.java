/** The commands for single cells: put, get and inspect. */
@NullMarked
package dev.cellguard.cli.cells;

import org.jspecify.annotations.NullMarked;
