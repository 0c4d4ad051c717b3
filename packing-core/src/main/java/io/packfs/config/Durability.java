package io.packfs.config;

/** What has happened to a change by the time its call returns. */
public enum Durability {
  /** It is on local disk, and reaches the bucket with the next blob or barrier. */
  BUFFERED,
  /** It is in the bucket. */
  STRICT
}
