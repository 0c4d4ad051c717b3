/**
 * Programs that the integration tests submit to Spark. They use only Spark and Hadoop, so the same
 * code runs on a volume and on the local file system.
 */
@NullMarked
package io.packfs.sparkjobs;

import org.jspecify.annotations.NullMarked;
