/** What every command is built from: the cluster, arguments, reports and failures. */
@NullMarked
package dev.cellguard.cli.command;

import org.jspecify.annotations.NullMarked;
