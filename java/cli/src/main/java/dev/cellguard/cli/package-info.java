/**
 * The {@code cellguard} command. A new subcommand is a class listed in {@link
 * dev.cellguard.cli.Main}.
 */
@NullMarked
package dev.cellguard.cli;

import org.jspecify.annotations.NullMarked;
