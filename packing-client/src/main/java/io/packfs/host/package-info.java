/**
 * Runs a volume's master and worker inside this process, once however many clients use them. The
 * only package that knows both.
 */
@NullMarked
package io.packfs.host;

import org.jspecify.annotations.NullMarked;
