package io.packfs.web;

import io.packfs.env.Environment;
import io.packfs.format.VolumeContext;
import io.packfs.format.VolumeObject;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** While somebody watches the page, it looks at the store, which an idle master never does. */
final class StoreWatch {
  private static final long EVERY_NANOS = Duration.ofSeconds(5).toNanos();

  private final VolumeContext volume;
  private final Environment env;
  private long askedNanos;
  private boolean asking;
  private @Nullable String trouble;

  StoreWatch(VolumeContext volume) {
    this.volume = volume;
    this.env = volume.env;
    this.askedNanos = env.monotonicNanos() - EVERY_NANOS;
  }

  /** What the latest look has met. It never waits. */
  synchronized Optional<String> trouble() {
    if (env.monotonicNanos() - askedNanos < EVERY_NANOS) {
      return Optional.ofNullable(trouble);
    }
    if (asking) {
      return Optional.of("The store does not answer. " + volume.lastFailure.describe());
    }
    asking = true;
    askedNanos = env.monotonicNanos();
    env.startWork(
        "packfs-web-look", this::look, failure -> note(String.valueOf(failure.getMessage())));
    return Optional.ofNullable(trouble);
  }

  private void look() throws IOException {
    boolean isThere =
        VolumeObject.read(volume.store)
            .filter(found -> found.getId() == volume.identity.getId())
            .isPresent();
    note(isThere ? null : "The store no longer holds this volume.");
  }

  private synchronized void note(@Nullable String met) {
    asking = false;
    trouble = met;
  }
}
