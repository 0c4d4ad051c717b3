package io.packfs.worker.policy;

import io.packfs.api.PublicApi;

/** What a {@link PackingPolicy} may know of a file. PackFS implements it, and may add methods. */
@PublicApi
public interface BufferedFile {
  /** The absolute path under which the file was written. */
  String path();

  /** The name of the user who owned the file when it was written. */
  String owner();
}
