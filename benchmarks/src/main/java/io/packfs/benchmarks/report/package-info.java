/** Turns raw results into tables, verdicts and a chart. It measures nothing. */
@NullMarked
package io.packfs.benchmarks.report;

import org.jspecify.annotations.NullMarked;
