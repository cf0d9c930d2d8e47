/**
 * What Cellguard's own tools need from the library beyond its public API. It is the only internal
 * package that they may import, and no other internal type appears in its signatures. Every call
 * blocks. Start at {@link dev.cellguard.internal.maintenance.Maintenance}.
 */
@NullMarked
package dev.cellguard.internal.maintenance;

import org.jspecify.annotations.NullMarked;
