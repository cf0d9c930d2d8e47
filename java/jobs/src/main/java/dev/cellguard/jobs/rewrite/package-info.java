/**
 * The jobs that change how values are stored, and nothing else about them: {@code migrate} and
 * {@code unwrap}. Each change is one conditional write, so a job can be killed and run again.
 */
@NullMarked
package dev.cellguard.jobs.rewrite;

import org.jspecify.annotations.NullMarked;
