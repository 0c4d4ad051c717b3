package io.packfs.format;

import io.packfs.env.Environment;
import io.packfs.error.PackException;
import io.packfs.error.PackException.Kind;
import io.packfs.store.Content;
import io.packfs.store.ObjectStore;
import io.packfs.store.StoredObject;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/** The object named {@code volume}, which is written before any other. */
public final class VolumeObject {
  private static final String KEY = "volume";

  private VolumeObject() {}

  /** Reads the identity of a volume that must exist. */
  public static VolumeIdentity open(ObjectStore store) throws IOException {
    return read(store)
        .orElseThrow(
            () ->
                new PackException(
                    Kind.MISCONFIGURED, store + " holds no volume. Check fs.pack.store."));
  }

  /** Reads the volume's identity, and first creates the volume if the store is empty. */
  public static VolumeIdentity openOrCreate(ObjectStore store, Environment env, String user)
      throws IOException {
    Optional<VolumeIdentity> existing = read(store);
    if (existing.isPresent()) {
      return existing.get();
    }
    List<StoredObject> others = store.list("", "");
    if (others.isEmpty()) {
      VolumeIdentity fresh =
          VolumeIdentity.newBuilder()
              .setId(env.randomLong())
              .setCreatedMillis(env.wallMillis())
              .setCreator(user)
              .build();
      store.putIfAbsent(KEY, Content.of(Envelope.VOLUME.wrap(fresh)));
    }
    // Read again in either case: another process may have created the volume meanwhile.
    return read(store).orElseThrow(() -> notAVolume(store, others));
  }

  /** Fails unless the store refuses to overwrite: some S3-compatible servers ignore the request. */
  public static void probePutIfAbsent(ObjectStore store, VolumeIdentity identity)
      throws IOException {
    if (store.putIfAbsent(KEY, Content.of(Envelope.VOLUME.wrap(identity)))) {
      throw new PackException(
          Kind.MISCONFIGURED,
          store
              + " ignores put-if-absent (If-None-Match: *), so two processes could overwrite each"
              + " other's changes. Upgrade the server, or set fs.pack.store to another.");
    }
  }

  private static Optional<VolumeIdentity> read(ObjectStore store) throws IOException {
    try {
      byte[] bytes = store.get(KEY, 0, ObjectStore.TO_END);
      return Optional.of(Envelope.VOLUME.unwrap(bytes, VolumeIdentity.parser(), store + "/" + KEY));
    } catch (PackException e) {
      if (e.kind() == Kind.NOT_FOUND) {
        return Optional.empty();
      }
      throw e;
    }
  }

  private static PackException notAVolume(ObjectStore store, List<StoredObject> others) {
    if (others.isEmpty()) {
      return Envelope.damaged(store + "/" + KEY, "it vanished as soon as it was written");
    }
    return new PackException(
        Kind.MISCONFIGURED,
        store
            + " holds other data ("
            + others.get(0).key()
            + ") and no object named 'volume'. Set fs.pack.store to an empty prefix or to an"
            + " existing volume. If this was one, \"packfs salvage\" copies what is left of it.");
  }
}
