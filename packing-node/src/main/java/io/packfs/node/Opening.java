package io.packfs.node;

import io.packfs.config.Account;
import io.packfs.config.Keys;
import io.packfs.config.Settings;
import io.packfs.env.Environment;
import io.packfs.error.LastFailure;
import io.packfs.format.VolumeContext;
import io.packfs.format.VolumeIdentity;
import io.packfs.format.VolumeObject;
import io.packfs.node.slot.Slot;
import io.packfs.store.ObjectStore;
import io.packfs.store.RequestCounts;
import io.packfs.store.Stores;
import io.packfs.worker.Worker;
import java.io.IOException;
import java.util.Optional;

/** The first step of every role: from settings to a volume that exists. */
final class Opening {
  private Opening() {}

  static VolumeContext open(Settings settings) throws IOException {
    return open(settings, true).orElseThrow();
  }

  static Optional<VolumeContext> open(Settings settings, boolean makeVolume) throws IOException {
    Environment env = Environment.system();
    LastFailure lastFailure = new LastFailure();
    RequestCounts requests = new RequestCounts();
    ObjectStore store = Stores.open(settings, env, requests, lastFailure);
    return open(settings, store, env, lastFailure, requests, makeVolume);
  }

  /**
   * Empty if the store is, and is not to be given a volume. If read-only, that is an error. Closes
   * the store unless it returns a volume.
   */
  static Optional<VolumeContext> open(
      Settings settings,
      ObjectStore store,
      Environment env,
      LastFailure lastFailure,
      RequestCounts requests,
      boolean makeVolume)
      throws IOException {
    try {
      // Whatever can be wrong on this machine is found before the store changes.
      Worker.checkPolicy(settings);
      Slot.checkUsable(settings.get(Keys.STATE_DIR), env.disk());
      VolumeIdentity identity = makeVolume ? null : VolumeObject.read(store).orElse(null);
      if (identity == null) {
        if (settings.get(Keys.READ_ONLY)) {
          identity = VolumeObject.open(store);
        } else if (makeVolume || VolumeObject.anyKeyIn(store).isPresent()) {
          // Among other keys, it says what is wrong, unless a volume has only just been made.
          identity =
              VolumeObject.openOrCreate(store, env, Account.name(), Stores.isLikeS3(settings));
        } else {
          store.close();
          return Optional.empty();
        }
      }
      return Optional.of(new VolumeContext(settings, store, identity, env, lastFailure, requests));
    } catch (IOException | RuntimeException | Error e) {
      try (store) {
        throw e;
      }
    }
  }
}
