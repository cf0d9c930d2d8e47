/**
 * Work on whole tables. Each job splits into one {@link dev.cellguard.jobs.RegionTask} for each
 * region, and a {@link dev.cellguard.jobs.TaskRunner} decides where those run.
 */
@NullMarked
package dev.cellguard.jobs;

import org.jspecify.annotations.NullMarked;
