/** The commands that move values into and out of Cellguard's form: migrate and unwrap. */
@NullMarked
package dev.cellguard.cli.rewrite;

import org.jspecify.annotations.NullMarked;
