/** The verify command, which reads and checks every value that has an envelope. */
@NullMarked
package dev.cellguard.jobs.verify;

import org.jspecify.annotations.NullMarked;
