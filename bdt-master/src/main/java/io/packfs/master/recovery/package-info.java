/**
 * How a new master gets its table: from its own slot, or from checkpoint, journal and footers.
 * Every step can be repeated after a crash.
 */
@NullMarked
package io.packfs.master.recovery;

import org.jspecify.annotations.NullMarked;
