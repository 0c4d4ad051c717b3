/**
 * What every command shares: arguments, reports, progress, errors and exit codes. Reports go to
 * standard output and all else to standard error, and no user's text can steer the terminal.
 */
@NullMarked
package io.packfs.cli.console;

import org.jspecify.annotations.NullMarked;
