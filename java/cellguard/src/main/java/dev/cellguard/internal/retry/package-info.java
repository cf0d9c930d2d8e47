/**
 * The retry engine, which carries calls, batches and mutators across splits, moves and overload.
 *
 * <p>The stock client backs off by up to 20 seconds, so a call ends long after its region is back.
 * Here each request gets one stock attempt at a time through a {@code Transport}. A {@code
 * RetryLoop} asks the Rust policy what follows a failure, and a request whose region is absent
 * waits at {@code RegionGates}, where one cheap probe serves every waiter.
 *
 * <p>Nothing here reads a clock, starts a thread or draws a random number except through a {@code
 * Scheduler}, so a simulation can drive it all from one seed.
 */
@NullMarked
package dev.cellguard.internal.retry;

import org.jspecify.annotations.NullMarked;
