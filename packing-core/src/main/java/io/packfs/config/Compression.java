package io.packfs.config;

/** How a process stores the bytes that it writes. */
public enum Compression {
  NONE,
  ZSTD
}
