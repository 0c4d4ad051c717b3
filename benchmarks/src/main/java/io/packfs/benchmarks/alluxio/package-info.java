/** Alluxio on PackFS, beside Alluxio on its own S3 under file system. */
@NullMarked
package io.packfs.benchmarks.alluxio;

import org.jspecify.annotations.NullMarked;
