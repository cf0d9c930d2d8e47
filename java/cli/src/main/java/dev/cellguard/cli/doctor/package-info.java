/** The checks behind {@code cellguard doctor}. None of them writes to a cluster. */
@NullMarked
package dev.cellguard.cli.doctor;

import org.jspecify.annotations.NullMarked;
