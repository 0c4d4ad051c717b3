package io.packfs.worker.policy;

/** What a {@link PackingPolicy} may know of a file. Public API. */
public interface BufferedFile {
  /** The absolute path under which the file was written. */
  String path();

  String owner();
}
