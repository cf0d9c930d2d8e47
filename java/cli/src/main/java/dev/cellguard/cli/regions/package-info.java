/** The commands that lay out tables and regions: daily, presplit and balance. */
@NullMarked
package dev.cellguard.cli.regions;

import org.jspecify.annotations.NullMarked;
