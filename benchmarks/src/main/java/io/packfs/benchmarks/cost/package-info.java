/**
 * A model of a year's S3 bill. Nothing is stored or measured: seeded histories of tables go through
 * PackFS's own compaction and tiering rules, and the requests that would follow are priced.
 */
@NullMarked
package io.packfs.benchmarks.cost;

import org.jspecify.annotations.NullMarked;
