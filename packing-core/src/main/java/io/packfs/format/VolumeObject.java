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
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The object named {@code volume}, which is written before any other. */
public final class VolumeObject {
  /** Where tools keep objects for a moment. Nothing under it belongs to the volume. */
  public static final String SCRATCH = "packfs-scratch/";

  /** It sorts after every key that a tool makes under {@link #SCRATCH}. */
  private static final String AFTER_SCRATCH = SCRATCH + "~";

  private static final Logger LOG = LoggerFactory.getLogger(VolumeObject.class);
  private static final String KEY = "volume";
  private static final String SECRET_OF_FORMAT_1 = "auth/secret";

  private VolumeObject() {}

  /** Reads the identity of a volume that must exist. */
  public static VolumeIdentity open(ObjectStore store) throws IOException {
    return read(store)
        .orElseThrow(
            () ->
                Kind.MISCONFIGURED.failure(
                    "%s holds no volume. The first write creates one. If there should be one, check"
                        + " fs.pack.store or fs.pack.volume.NAME.store.",
                    store));
  }

  /** Reads the volume's identity, and first creates the volume if the store is empty. */
  public static VolumeIdentity openOrCreate(ObjectStore store, Environment env, String user)
      throws IOException {
    return openOrCreate(store, env, user, false);
  }

  /** A store that is {@code doubtful} must first pass the {@link RaceProbe}. */
  public static VolumeIdentity openOrCreate(
      ObjectStore store, Environment env, String user, boolean doubtful) throws IOException {
    Optional<VolumeIdentity> existing = read(store);
    if (existing.isPresent()) {
      return existing.get();
    }
    Optional<String> other = anyKeyIn(store);
    if (other.isEmpty()) {
      if (doubtful) {
        RaceProbe.run(store, env);
      }
      VolumeIdentity fresh =
          VolumeIdentity.newBuilder()
              .setId(env.randomLong())
              .setCreatedMillis(env.wallMillis())
              .setCreator(user)
              .setFormat(Envelope.VERSION)
              .build();
      store.putIfAbsent(KEY, Content.of(Envelope.VOLUME.wrap(fresh)));
    }
    // Read again in either case: another process may have created the volume meanwhile.
    return read(store).orElseThrow(() -> notAVolume(store, other));
  }

  /** Empty if the store holds nothing, or only {@link #SCRATCH}. */
  public static Optional<String> anyKeyIn(ObjectStore store) throws IOException {
    List<StoredObject> page = store.list("", "");
    if (!page.isEmpty() && page.get(0).key.startsWith(SCRATCH)) {
      page = store.list("", AFTER_SCRATCH);
    }
    return page.stream().findFirst().map(object -> object.key);
  }

  /** Fails unless the store refuses to overwrite: some S3-compatible servers ignore the request. */
  public static void probePutIfAbsent(ObjectStore store, VolumeIdentity identity)
      throws IOException {
    if (store.putIfAbsent(KEY, Content.of(Envelope.VOLUME.wrap(identity)))) {
      throw Kind.MISCONFIGURED.failure(
          "%s ignores put-if-absent (If-None-Match: *), so two processes could overwrite each"
              + " other's changes. Upgrade the server, or set fs.pack.store to another.",
          store);
    }
  }

  /**
   * Makes earlier releases refuse the volume at their first request. It follows a claim, which has
   * fenced their master, and the next claim does what a kill leaves undone.
   */
  public static void upgrade(ObjectStore store, VolumeIdentity identity) throws IOException {
    if (identity.getFormat() < Envelope.VERSION) {
      deleteSecret(store);
      VolumeIdentity upgraded = identity.toBuilder().setFormat(Envelope.VERSION).build();
      store.put(KEY, Content.of(Envelope.VOLUME.wrap(upgraded)));
    }
  }

  /** Nothing trusts it any more, so a writer that may not delete leaves it. */
  private static void deleteSecret(ObjectStore store) throws IOException {
    try {
      store.delete(SECRET_OF_FORMAT_1);
    } catch (PackException e) {
      if (e.kind() != Kind.ACCESS_DENIED) {
        throw e;
      }
      LOG.warn(
          "Leaving {}/{}, which is no longer used: {}", store, SECRET_OF_FORMAT_1, e.getMessage());
    }
  }

  /** Empty if the store holds no volume. */
  public static Optional<VolumeIdentity> read(ObjectStore store) throws IOException {
    return Kind.NOT_FOUND.emptyIfThrown(
        () ->
            Envelope.VOLUME.unwrap(
                store.get(KEY, 0, ObjectStore.TO_END), VolumeIdentity.parser(), store + "/" + KEY));
  }

  private static PackException notAVolume(ObjectStore store, Optional<String> other) {
    if (other.isEmpty()) {
      return Envelope.damaged(store + "/" + KEY, "it vanished as soon as it was written");
    }
    return Kind.MISCONFIGURED.failure(
        "%s holds other data (%s) and no object named 'volume'. Set fs.pack.store to an empty"
            + " prefix or to an existing volume. If this was one, \"packfs salvage\" copies what is"
            + " left of it.",
        store, other.get());
  }
}
