/**
 * The two interfaces through which clients, workers and the master meet, and their values. No role
 * knows more of another.
 */
@NullMarked
package io.packfs.protocol;

import org.jspecify.annotations.NullMarked;
