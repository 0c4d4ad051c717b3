/** The mark that tells the public API from everything else. Uses only the JDK. */
@NullMarked
package io.packfs.api;

import org.jspecify.annotations.NullMarked;
