package io.packfs.config;

import java.time.Duration;

/** How long erasing takes, which both the check of a deadline and the collector go by. */
public final class Erasure {
  /** One collection notes the holes, one rewrites the blob, and one deletes it. */
  private static final int COLLECTIONS = 3;

  private Erasure() {}

  public static Duration leastTime(Duration interval, Duration grace) {
    return interval.multipliedBy(COLLECTIONS).plus(grace);
  }
}
