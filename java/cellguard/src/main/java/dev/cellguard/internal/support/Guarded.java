package dev.cellguard.internal.support;

/** Marks what is guarded already, so that wrapping it again changes nothing. */
public interface Guarded {}
