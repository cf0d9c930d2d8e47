/** What works on the stock client works with the hook: its settings, pools, quotas and casts. */
@NullMarked
package dev.cellguard.it.dropin;

import org.jspecify.annotations.NullMarked;
