package dev.cellguard.internal.stock;

/** Marks what is guarded already, so that wrapping it again changes nothing. */
public interface Guarded {}
