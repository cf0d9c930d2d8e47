/** The audit command, with its report for the terminal and its page. */
@NullMarked
package dev.cellguard.cli.audit;

import org.jspecify.annotations.NullMarked;
