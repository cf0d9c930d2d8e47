/** The wording that errors and warnings share. It never shows a value. */
@NullMarked
package dev.cellguard.internal.messages;

import org.jspecify.annotations.NullMarked;
