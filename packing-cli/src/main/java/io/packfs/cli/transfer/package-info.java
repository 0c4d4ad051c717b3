/**
 * {@code packfs import} and {@code packfs export}. A {@code Transfer} makes one {@code Tree} a copy
 * of another: {@code Survey} walks the directories, and {@code FileCopier} copies the files.
 * Nothing is kept between runs: a rerun learns what is done from the two trees alone.
 */
@NullMarked
package io.packfs.cli.transfer;

import org.jspecify.annotations.NullMarked;
