/** The raw figures, and the file that keeps them. A report needs nothing else. */
@NullMarked
package io.packfs.benchmarks.results;

import org.jspecify.annotations.NullMarked;
