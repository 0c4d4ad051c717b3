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
    try {
      byte[] stored = store.get(KEY, 0, ObjectStore.TO_END);
      return of(Envelope.SECRET.unwrap(stored, StoredSecret.parser(), name(store)), store, volume);
    } catch (PackException e) {
      if (e.kind() != Kind.NOT_FOUND) {
        throw e;
      }
    }
    StoredSecret fresh =
        StoredSecret.newBuilder().setVolumeId(volume.getId()).setKey(randomBytes(env)).build();
    return store.putIfAbsent(KEY, Content.of(Envelope.SECRET.wrap(fresh)))
        ? of(fresh, store, volume)
        : read(store, volume);
  }

  /** Fails with {@code DAMAGED} if there is none. */
  public static Secret read(ObjectStore store, VolumeIdentity volume) throws IOException {
    return of(
        Envelope.SECRET.read(store, KEY, 0, ObjectStore.TO_END, StoredSecret.parser()),
        store,
        volume);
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
      throw Envelope.damaged(name(store), "it belongs to another volume");
    }
    if (stored.getKey().size() != BYTES) {
      throw Envelope.damaged(name(store), "its key has the wrong length");
    }
    return new Secret(volume.getId(), stored.getKey());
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
