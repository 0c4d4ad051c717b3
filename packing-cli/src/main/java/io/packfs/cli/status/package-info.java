/** The commands that only look: they never create, claim or change a volume. */
@NullMarked
package io.packfs.cli.status;

import org.jspecify.annotations.NullMarked;
