/**
 * What a process keeps on local disk: sorted tables and checksummed logs. A write survives the
 * death of the process once it returns, but not that of the machine. Only this package uses
 * LevelDB.
 */
@NullMarked
package io.packfs.table;

import org.jspecify.annotations.NullMarked;
