/** The purge command, which erases one row with its chunks and objects. */
@NullMarked
package dev.cellguard.jobs.purge;

import org.jspecify.annotations.NullMarked;
