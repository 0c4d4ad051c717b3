/**
 * The workers and clients that a master has heard from, and what it does when one falls silent.
 * Giving up on a worker is never quiet: its files are marked lost.
 */
@NullMarked
package io.packfs.master.peers;

import org.jspecify.annotations.NullMarked;
