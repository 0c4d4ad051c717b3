/**
 * From a call to the bucket. A change waits in the backlog until all bytes acknowledged before it
 * are pushed or declared lost, so the journal is always a prefix of history.
 */
@NullMarked
package io.packfs.master.journal;

import org.jspecify.annotations.NullMarked;
