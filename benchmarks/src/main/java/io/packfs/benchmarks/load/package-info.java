/**
 * What runs in the JVMs under test. It knows PackFS only through Hadoop's API, and verifies every
 * byte that it reads.
 */
@NullMarked
package io.packfs.benchmarks.load;

import org.jspecify.annotations.NullMarked;
