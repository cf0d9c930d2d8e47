package dev.cellguard.jobs;

import java.io.Serializable;

/** A job's work on the rows of one region. */
public interface RegionTask<F extends Serializable> extends PartTask<RowRange, F> {}
