/**
 * Who is the master. A process claims the volume by writing the journal's next entry, which makes
 * the old master's next write fail. Uses only the journal.
 */
@NullMarked
package io.packfs.master.election;

import org.jspecify.annotations.NullMarked;
