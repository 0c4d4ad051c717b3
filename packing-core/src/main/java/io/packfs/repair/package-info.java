/** What {@code fsck} and {@code salvage} tell whoever runs them. It uses nothing else. */
@NullMarked
package io.packfs.repair;

import org.jspecify.annotations.NullMarked;
