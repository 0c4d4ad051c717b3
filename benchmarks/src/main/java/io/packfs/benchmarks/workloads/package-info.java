/** What each workload does, and on which sides. */
@NullMarked
package io.packfs.benchmarks.workloads;

import org.jspecify.annotations.NullMarked;
