/** Clusters, jobs and clients as a user would write them. They know PackFS only by its URIs. */
@NullMarked
package io.packfs.programs;

import org.jspecify.annotations.NullMarked;
