/** What a user sees of whole processes: the shell, exits, kills, and rivals for one volume. */
package io.packfs.process;
