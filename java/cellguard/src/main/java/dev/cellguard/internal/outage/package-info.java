/**
 * Carries requests across splits, moves and crashes.
 *
 * <p>The stock client backs off by up to 20 seconds, so a call ends long after its region is back.
 * Here a request gets one stock attempt. If its region is absent, it waits at that region's gate,
 * where one cheap probe serves every waiter. Increments, Appends and scans instead use stock
 * retries with a tiny pause, because only those keep the nonce and the read point.
 */
@NullMarked
package dev.cellguard.internal.outage;

import org.jspecify.annotations.NullMarked;
