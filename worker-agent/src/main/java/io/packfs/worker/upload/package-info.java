/**
 * Seals buffered chunks into batches, and pushes each as one or more blobs. Batches retire in the
 * order of the spool, whichever upload ends first.
 */
@NullMarked
package io.packfs.worker.upload;

import org.jspecify.annotations.NullMarked;
