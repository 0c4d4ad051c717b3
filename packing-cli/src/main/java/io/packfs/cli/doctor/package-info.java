/**
 * {@code packfs doctor}: tries what a volume needs, one thing at a time. It never creates or claims
 * a volume, and removes what it makes.
 */
@NullMarked
package io.packfs.cli.doctor;

import org.jspecify.annotations.NullMarked;
