/**
 * PackFS as an Alluxio under file system. It translates and delegates, and holds no rules. It must
 * load where no class of Hadoop does, and nothing else may need Alluxio.
 */
@NullMarked
package io.packfs.alluxio;

import org.jspecify.annotations.NullMarked;
