/**
 * The envelope around every stored message, and the object that identifies a volume. Nothing is
 * parsed before its checksum, version and flags have passed. Uses only the store.
 */
@NullMarked
package io.packfs.format;

import org.jspecify.annotations.NullMarked;
