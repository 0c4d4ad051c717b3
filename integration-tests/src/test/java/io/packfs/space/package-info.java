/** What a volume keeps in its bucket: {@code packfs gc}, tiering and snapshots, from outside. */
package io.packfs.space;
