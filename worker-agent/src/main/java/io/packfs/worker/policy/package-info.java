/**
 * Which files lie next to each other in a blob. A policy only orders files, so none can lose one.
 */
@NullMarked
package io.packfs.worker.policy;

import org.jspecify.annotations.NullMarked;
