/**
 * The {@code packfs} command. It exits with status 0 only once all that it wrote is in the bucket,
 * and answers bad input with a message, never a stack trace. It may use Hadoop and the adapter.
 */
@NullMarked
package io.packfs.cli;

import org.jspecify.annotations.NullMarked;
