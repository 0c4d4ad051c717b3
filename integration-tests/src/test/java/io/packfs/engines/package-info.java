/** Engines that share no harness with another. */
package io.packfs.engines;
