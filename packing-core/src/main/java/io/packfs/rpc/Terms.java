package io.packfs.rpc;

import java.time.Duration;

/** What tests vary about a transport. */
final class Terms {
  static final Terms STANDARD = new Terms(1, Duration.ofSeconds(1), false);

  final int version;

  /** Silence is counted in ticks, so a pause of this process counts as one, however long it is. */
  final Duration tick;

  final boolean encryptLoopback;

  Terms(int version, Duration tick, boolean encryptLoopback) {
    this.version = version;
    this.tick = tick;
    this.encryptLoopback = encryptLoopback;
  }
}
