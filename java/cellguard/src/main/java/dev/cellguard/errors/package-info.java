/** The exceptions that Cellguard adds to HBase's own. */
@NullMarked
package dev.cellguard.errors;

import org.jspecify.annotations.NullMarked;
