/**
 * Stands between a client and the store, and gives it S3's latency and limits. It counts what
 * passes, so that no side counts for itself. It shares the cores with what is measured, so it
 * parses only heads.
 */
@NullMarked
package io.packfs.benchmarks.proxy;

import org.jspecify.annotations.NullMarked;
