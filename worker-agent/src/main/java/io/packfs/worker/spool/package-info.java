/**
 * A worker's local disk: the log of buffered chunks, and the table of where pushed ones went.
 * Neither is synced, so both survive the process but not the machine.
 */
@NullMarked
package io.packfs.worker.spool;

import org.jspecify.annotations.NullMarked;
