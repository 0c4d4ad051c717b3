/**
 * {@code packfs bench}. It works in a volume of its own, beside the user's, which it never opens,
 * and it deletes all that it wrote.
 */
@NullMarked
package io.packfs.cli.bench;

import org.jspecify.annotations.NullMarked;
