/** What Cellguard measures, and how to receive it. JMX shows the same with no code. */
@NullMarked
package dev.cellguard.metrics;

import org.jspecify.annotations.NullMarked;
