package dev.cellguard.internal.client;

/** Marks what is guarded already, so that wrapping it again changes nothing. */
public interface Guarded {}
