/**
 * Failures that callers can tell apart. Each message names its subject, the cause and the remedy.
 * Uses only the JDK.
 */
@NullMarked
package io.packfs.error;

import org.jspecify.annotations.NullMarked;
