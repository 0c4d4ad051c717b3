/**
 * What the master tells operators. Nothing here changes the table, takes a lease or wakes an idle
 * master, so watching a volume costs no PUT.
 */
@NullMarked
package io.packfs.master.status;

import org.jspecify.annotations.NullMarked;
