/**
 * Reads what is left of a volume from its store alone, to check it or to copy it. It never writes
 * to that store, and never takes a failed request for damage.
 */
@NullMarked
package io.packfs.master.repair;

import org.jspecify.annotations.NullMarked;
