package io.packfs.client;

import static io.packfs.client.GeneratedBlobs.blob;
import static io.packfs.client.ReadFixture.KIB;
import static io.packfs.client.ReadFixture.MIB;
import static io.packfs.client.ReadFixture.PATH;
import static io.packfs.client.ReadFixture.inode;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.packfs.blob.BlobId;
import io.packfs.blob.BlobNames;
import io.packfs.blob.Extent;
import io.packfs.blob.SpoolPlace;
import io.packfs.error.PackException;
import io.packfs.error.PackException.Kind;
import io.packfs.protocol.Inode;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

class FileReadersTest {
  private static final BlobId BLOB = blob(1, MIB);
  private static final String KEY = BlobNames.key(BLOB);

  private final ReadFixture volume = new ReadFixture(8 * MIB);
  private final byte[] content = volume.store.bytes(BLOB, 0, 1000);
  private final Extent stored = volume.stored(0, BLOB, 0, 1000);
  private final Extent buffered =
      stored.toBuilder().setBuffered(SpoolPlace.newBuilder().setPosition(3)).build();

  @Test
  void bufferedFileComesFromItsWorkerInOneCall() throws IOException {
    volume.spooled = Optional.of(content);
    PackInput in = volume.open(buffered);

    assertThat(in.readNBytes(10)).hasSize(10);
    assertThat(in.readAllBytes()).hasSize(990);
    assertThat(volume.calls).containsExactly("read");
    assertThat(volume.store.gets).isEmpty();
  }

  @Test
  void wrongBytesFromWorkerAreRefused() {
    volume.spooled = Optional.of(new byte[1000]);

    assertFails(() -> volume.open(buffered).read(), Kind.DAMAGED, "spool");
  }

  @Test
  void workerSaysOnceWhereItPushedAnExtent() throws IOException {
    Extent pushed = volume.stored(0, BLOB, 0, 300 * KIB);
    volume.located = Optional.of(pushed.getStored());
    PackInput in = volume.open(pushed.toBuilder().setBuffered(buffered.getBuffered()).build());

    assertThat(in.readAllBytes()).isEqualTo(volume.store.bytes(BLOB, 0, 300 * KIB));
    assertThat(volume.calls).containsExactly("read", "locate");
  }

  @Test
  void masterIsAskedAgainWhenTheWorkerHasForgotten() throws IOException {
    volume.atPath = Optional.of(inode(stored));

    assertThat(volume.open(buffered).readAllBytes()).isEqualTo(content);
  }

  @Test
  void renamedFileIsFollowedByItsId() throws IOException {
    volume.extentRows = List.of(stored);

    assertThat(volume.open(buffered).readAllBytes()).isEqualTo(content);
  }

  @Test
  void replacementAtTheSamePathNeverShows() {
    volume.atPath =
        Optional.of(inode(volume.stored(0, BLOB, 5000, 1000)).toBuilder().setId(8).build());

    assertFails(() -> volume.open(buffered).read(), Kind.NOT_FOUND, "replaced");
  }

  @Test
  void bufferedBytesThatNoWorkerHasAreLost() {
    volume.atPath = Optional.of(inode(buffered));

    assertFails(() -> volume.open(buffered).read(), Kind.DATA_LOST, "state directory");
  }

  @Test
  void lostFileDoesNotOpenEvenIfEmpty() {
    Inode lost = Inode.newBuilder().setState(Inode.State.LOST).build();

    assertFails(() -> volume.open(lost), Kind.DATA_LOST, "state directory", "delete the file");
  }

  @Test
  void readFollowsFileWhoseBlobWasCompactedAway() throws IOException {
    BlobId collected = blob(2, MIB);
    failGets(BlobNames.key(collected), 0, Kind.NOT_FOUND);
    volume.atPath = Optional.of(inode(stored));
    Extent stale =
        stored.toBuilder().setStored(stored.getStored().toBuilder().setBlob(collected)).build();

    assertThat(volume.open(stale).readAllBytes()).isEqualTo(content);
  }

  @Test
  void missingBlobIsDamage() {
    failGets(KEY, 0, Kind.NOT_FOUND);
    volume.atPath = Optional.of(inode(stored));

    assertFails(() -> volume.open(stored).read(), Kind.DAMAGED, KEY, "missing", "Restore");
  }

  @Test
  void shortBlobHarmsOnlyTheFilesBeyondItsEnd() throws IOException {
    failGets(KEY, 2000, Kind.DAMAGED);

    assertThat(volume.open(stored).readAllBytes()).isEqualTo(content);
    assertThat(volume.open(volume.stored(0, BLOB, 1000, 1000)).readAllBytes()).hasSize(1000);
    assertFails(
        () -> volume.open(volume.stored(0, BLOB, 2000, 1000)).read(), Kind.DAMAGED, KEY, "Restore");
  }

  @Test
  void bytesThatFailTheirChecksumOnceAreFetchedAgain() throws IOException {
    volume.store.interference =
        (get, bytes) -> {
          if (volume.store.gets.size() == 1) {
            bytes[500]++;
          }
        };

    assertThat(volume.open(stored).readAllBytes()).isEqualTo(content);
    assertThat(volume.store.gets).hasSize(2);
  }

  @Test
  void bytesThatFailTwiceAreDamageAndStayOutOfTheCache() throws IOException {
    volume.store.interference = (get, bytes) -> bytes[500]++;
    PackInput in = volume.open(stored);

    assertFails(in::read, Kind.DAMAGED, KEY, "checksum");
    assertThat(volume.store.gets).hasSize(2);
    assertThat(volume.cache.heldBytes()).isZero();
  }

  @Test
  void readThatFailsHalfwayCanBeRepeated() throws IOException {
    BlobId other = blob(2, MIB);
    failGets(BlobNames.key(other), 0, Kind.UNAVAILABLE);
    PackInput in = volume.open(stored, volume.stored(1000, other, 0, 1000));
    ByteBuffer into = ByteBuffer.allocate(2000);

    assertThatThrownBy(() -> in.read(into)).isInstanceOf(PackException.class);
    volume.store.interference = (get, bytes) -> {};
    assertThat(in.read(into)).isEqualTo(2000);
  }

  @Test
  void unknownEncodingAsksForNewerVersion() {
    Extent encoded = stored.toBuilder().setEncodingValue(9).build();

    assertFails(() -> volume.open(encoded).read(), Kind.NEWER_FORMAT, "Upgrade");
  }

  @Test
  void extentOutsideItsBlobIsDamage() {
    Extent outside = volume.stored(0, BLOB, MIB - 10, 1000);

    assertFails(() -> volume.open(outside).read(), Kind.DAMAGED, KEY);
  }

  private void failGets(String key, long beyondOffset, Kind kind) {
    volume.store.interference =
        (get, bytes) -> {
          if (get.key().equals(key) && get.offset() + get.length() > beyondOffset) {
            throw new PackException(kind, key);
          }
        };
  }

  private static void assertFails(ThrowingCallable call, Kind kind, String... words) {
    assertThatThrownBy(call)
        .matches(failure -> PackException.is(failure, kind), kind.name())
        .hasMessageContaining(PATH)
        .hasMessageContainingAll(words);
  }
}
