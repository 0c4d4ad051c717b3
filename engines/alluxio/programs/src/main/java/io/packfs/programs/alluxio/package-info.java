/** An application of Alluxio, for the tests and the benchmark. It uses no class of PackFS. */
@NullMarked
package io.packfs.programs.alluxio;

import org.jspecify.annotations.NullMarked;
