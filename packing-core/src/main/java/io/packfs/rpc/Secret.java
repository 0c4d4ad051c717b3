package io.packfs.rpc;

import com.google.protobuf.ByteString;
import io.packfs.env.Environment;
import io.packfs.error.PackException;
import io.packfs.error.PackException.Kind;
import io.packfs.format.Envelope;
import io.packfs.format.StoredSecret;
import io.packfs.format.VolumeIdentity;
import io.packfs.store.Content;
import io.packfs.store.ObjectStore;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Optional;

/** What a volume's processes prove to each other that they know. It never leaves this package. */
public final class Secret {
  private static final String KEY = "auth/secret";
  private static final int BYTES = 32;

  private final long volumeId;
  private final ByteString bytes;

  Secret(long volumeId, ByteString bytes) {
    this.volumeId = volumeId;
    this.bytes = bytes;
  }

  /** Processes that race to create the secret all get the winner's. */
  public static Secret readOrCreate(ObjectStore store, VolumeIdentity volume, Environment env)
      throws IOException {
    Optional<Secret> existing = find(store, volume);
    if (existing.isPresent()) {
      return existing.get();
    }
    StoredSecret fresh =
        StoredSecret.newBuilder().setVolumeId(volume.getId()).setKey(randomBytes(env)).build();
    return store.putIfAbsent(KEY, Content.of(Envelope.SECRET.wrap(fresh)))
        ? of(fresh, store, volume)
        : read(store, volume);
  }

  /** Fails with {@code DAMAGED} if there is none. */
  public static Secret read(ObjectStore store, VolumeIdentity volume) throws IOException {
    return find(store, volume).orElseThrow(() -> damaged(store, "it is missing"));
  }

  private static Optional<Secret> find(ObjectStore store, VolumeIdentity volume)
      throws IOException {
    StoredSecret stored;
    try {
      byte[] bytes = store.get(KEY, 0, ObjectStore.TO_END);
      stored = Envelope.SECRET.unwrap(bytes, StoredSecret.parser(), name(store));
    } catch (PackException e) {
      if (e.kind() == Kind.NOT_FOUND) {
        return Optional.empty();
      }
      throw e.kind() == Kind.DAMAGED ? damaged(store, "it fails its checks") : e;
    }
    return Optional.of(of(stored, store, volume));
  }

  long volumeId() {
    return volumeId;
  }

  byte[] bytes() {
    return bytes.toByteArray();
  }

  @Override
  public String toString() {
    return "the secret of volume " + Long.toHexString(volumeId);
  }

  private static Secret of(StoredSecret stored, ObjectStore store, VolumeIdentity volume)
      throws PackException {
    if (stored.getVolumeId() != volume.getId()) {
      throw damaged(store, "it belongs to another volume");
    }
    if (stored.getKey().size() != BYTES) {
      throw damaged(store, "its key has the wrong length");
    }
    return new Secret(volume.getId(), stored.getKey());
  }

  private static PackException damaged(ObjectStore store, String why) {
    return new PackException(
        Kind.DAMAGED,
        name(store)
            + " is damaged: "
            + why
            + ". No file is harmed. Stop the volume's processes, and delete the object if it is"
            + " there: the next host writes a new one.");
  }

  private static ByteString randomBytes(Environment env) {
    ByteBuffer random = ByteBuffer.allocate(BYTES);
    while (random.hasRemaining()) {
      random.putLong(env.randomLong());
    }
    return ByteString.copyFrom(random.flip());
  }

  private static String name(ObjectStore store) {
    return store + "/" + KEY;
  }
}
