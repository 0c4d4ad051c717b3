package io.packfs.master.repair;

import io.packfs.blob.Attributes;
import io.packfs.protocol.ExtendedAttributes;
import java.io.IOException;

/** The new volume of a salvage. It takes one file at a time, and makes missing parents. */
public interface Destination {
  String LOST_AND_FOUND = "/lost+found";

  /** Returns false if a file is in the way, or the path is past a limit. */
  boolean makeDirectory(String path, Attributes attributes) throws IOException;

  /** Opens a file. Returns false if something is in the way, or the path is past a limit. */
  boolean begin(String path, Attributes attributes) throws IOException;

  /** Opens a file at a free path under {@code /lost+found}, and returns that. */
  String beginStray(String oldPath, String suffix, Attributes attributes) throws IOException;

  void write(byte[] bytes, int offset, int length) throws IOException;

  /** Closes the open file, and returns its path. */
  String end() throws IOException;

  void describe(String path, Attributes attributes, ExtendedAttributes extended) throws IOException;
}
