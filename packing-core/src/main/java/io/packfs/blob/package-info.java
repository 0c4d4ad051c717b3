/**
 * Blobs: their names, footers and checksums. A blob is immutable, and its footer alone is enough to
 * give each byte back to its file. Uses only the store and the envelope.
 */
@NullMarked
package io.packfs.blob;

import org.jspecify.annotations.NullMarked;
