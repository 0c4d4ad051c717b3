package io.packfs.fuzz;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import com.google.protobuf.MessageLite;
import io.packfs.blob.BlobId;
import io.packfs.blob.BlobLayout;
import io.packfs.blob.BlobNames;
import io.packfs.blob.Checksums;
import io.packfs.blob.Chunk;
import io.packfs.blob.Extent;
import io.packfs.blob.FileContents;
import io.packfs.blob.PushedBlob;
import io.packfs.blob.Write;
import io.packfs.client.Volume;
import io.packfs.config.StorageClass;
import io.packfs.env.Environment;
import io.packfs.error.PackException;
import io.packfs.error.PackException.Kind;
import io.packfs.format.CollectionRow;
import io.packfs.format.Envelope;
import io.packfs.format.JournalEntry;
import io.packfs.format.Manifest;
import io.packfs.format.Place;
import io.packfs.format.StoredRow;
import io.packfs.format.Unsettled;
import io.packfs.format.VolumeObject;
import io.packfs.master.journal.Journal;
import io.packfs.protocol.Call;
import io.packfs.protocol.CallContext;
import io.packfs.protocol.Calls;
import io.packfs.protocol.ChunkBytes;
import io.packfs.protocol.Inode;
import io.packfs.protocol.Put;
import io.packfs.protocol.Puts;
import io.packfs.protocol.Request;
import io.packfs.protocol.Truncate;
import io.packfs.store.Content;
import io.packfs.table.Key;
import io.packfs.testkit.Target;
import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** One case for each kind of input that passes its checksum, and still cannot be right. */
@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class MalformedTest {
  private static final Key FILE = Key.named('e', 1, "file");
  private static final Inode.Builder INODE = Inode.newBuilder().setId(5);
  private static final Chunk CHUNK =
      Chunk.newBuilder()
          .setWrite(Write.newBuilder().setPath("/file"))
          .setExtent(Checksums.describe(0, ByteString.copyFromUtf8("abc")))
          .build();

  private Rig rig;

  @BeforeEach
  void copyTheFixture() throws IOException {
    rig = new Rig();
  }

  static Stream<StoredRow> badRows() {
    Extent extent = CHUNK.getExtent();
    return Stream.of(
        StoredRow.getDefaultInstance(),
        row(Key.of('P'), INODE),
        row(Key.of('u'), INODE),
        row(Key.of('k', 1), CollectionRow.newBuilder()),
        row(Key.of('b', 1, 2, 3), INODE).toBuilder()
            .setValue(ByteString.copyFromUtf8("text"))
            .build(),
        row(Key.named('e', 1, ".."), INODE),
        row(Key.named('e', 1, "a/b"), INODE),
        row(Key.named('e', 0, ""), INODE),
        row(FILE, INODE).toBuilder().setValue(ByteString.copyFromUtf8("text")).build(),
        row(FILE, INODE.clone().setLength(-1)),
        row(FILE, INODE.clone().addExtents(extent)),
        row(FILE, INODE.clone().setLength(3).addExtents(extent.toBuilder().clearChecksums())),
        row(Key.of('x', 5, 100), extent.toBuilder()));
  }

  @ParameterizedTest
  @MethodSource("badRows")
  void aBadRowNamesItsJournalEntry(StoredRow row) throws IOException {
    journal(entry -> entry.addRows(row));

    assertFails(Kind.DAMAGED, rig::restart, "journal/");
  }

  @Test
  void anEntryCannotNameAnyObjectAsItsCheckpoint() throws IOException {
    journal(entry -> entry.setCheckpoint("../elsewhere"));

    assertFails(Kind.DAMAGED, rig::restart, "journal/");
  }

  @Test
  void anEntryOfAnUnknownKindAsksForAnUpgrade() throws IOException {
    journal(entry -> entry.setKindValue(9));

    assertFails(Kind.NEWER_FORMAT, rig::restart, "journal/");
  }

  @Test
  void rowsThatContradictEachOtherFailOnlyTheirOwnFile() throws IOException {
    journal(
        entry ->
            entry
                .addRows(row(FILE, INODE.clone().setHasExtendedAttributes(true).setUnsettled(true)))
                .addRows(row(Key.named('e', 1, "hollow"), INODE.clone().setId(6).setLength(10))));
    Volume client = rig.restart();

    assertFails(Kind.DAMAGED, () -> client.extendedAttributes("/file"), "file is missing");
    assertFails(Kind.DAMAGED, () -> client.append("/file"), "file is missing");
    assertFails(Kind.DAMAGED, () -> client.concat("/empty", List.of("/hollow")), "do not add up");
    new Tour(client).read("/large");
  }

  @Test
  void directoriesInACircleAreNotWalkedForEver() throws IOException {
    journal(
        entry -> {
          entry.addRows(row(Key.of('u', 5), Unsettled.newBuilder().setPlace(under(10))));
          for (int id = 10; id <= 20; id++) {
            entry.addRows(row(Key.of('d', id), under(id == 20 ? 14 : id + 1)));
          }
        });

    assertFails(Kind.DAMAGED, rig::restart, "beneath itself");
  }

  @ParameterizedTest
  @ValueSource(ints = {-2, Integer.MAX_VALUE})
  void aManifestCannotAskForAPageOfAnyLength(int length) throws IOException {
    Map.Entry<String, byte[]> stored = rig.bucket.under("checkpoints/manifests/").lastEntry();
    Manifest.Builder manifest =
        Envelope.MANIFEST.unwrap(stored.getValue(), Manifest.parser(), "").toBuilder();
    manifest.getPagesBuilder(0).setLength(length);
    rig.bucket.put(stored.getKey(), Content.of(Envelope.MANIFEST.wrap(manifest.build())));

    assertFails(Kind.DAMAGED, rig::restart, stored.getKey());
  }

  @Test
  void aManifestCannotFollowItself() throws IOException {
    Map.Entry<String, byte[]> stored = rig.bucket.under("checkpoints/manifests/").lastEntry();
    Manifest.Builder manifest =
        Envelope.MANIFEST.unwrap(stored.getValue(), Manifest.parser(), "").toBuilder();
    manifest.setPrevious(stored.getKey());
    rig.bucket.put(stored.getKey(), Content.of(Envelope.MANIFEST.wrap(manifest.build())));

    assertFails(Kind.DAMAGED, rig::restart, "follows a later checkpoint");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "/", "relative", "/a/../b", "/a//b"})
  void aFooterCannotPutAFileAtAnImpossiblePath(String path) throws IOException {
    Chunk chunk = CHUNK.toBuilder().setWrite(Write.newBuilder().setPath(path)).build();
    BlobId id =
        BlobLayout.push(
                rig.bucket,
                1,
                1,
                List.of(chunk),
                StorageClass.STANDARD,
                ByteString.copyFromUtf8("abc")::newInput)
            .getId();

    assertFails(Kind.DAMAGED, () -> BlobLayout.readFooter(rig.bucket, id), BlobNames.key(id));
  }

  private static <Q> Request request(Call<Q, ?> call, Q question) {
    return call.toRequest(question, new CallContext(0));
  }

  static Stream<Request> badRequests() {
    return Stream.of(
        request(Calls.EXTEND_WITH_SLICE, PushedBlob.getDefaultInstance()),
        request(Calls.WRITE, ChunkBytes.newBuilder().setChunk(CHUNK).build()),
        request(
            Calls.EXTEND,
            CHUNK.toBuilder()
                .setWrite(
                    CHUNK.getWrite().toBuilder()
                        .setContents(FileContents.newBuilder().setLength(-1)))
                .build()),
        request(Calls.PUT, Puts.newBuilder().addFiles(Put.newBuilder().setChunk(CHUNK)).build()),
        request(
            Calls.LINK_PUTS, Puts.newBuilder().addFiles(Put.newBuilder().setChunk(CHUNK)).build()),
        request(Calls.READ, Extent.newBuilder().setLength(Integer.MAX_VALUE).build()),
        request(Calls.TRUNCATE, Truncate.newBuilder().setPath("/large").setLength(-1).build()));
  }

  @ParameterizedTest
  @MethodSource("badRequests")
  void aMalformedRequestIsRefused(Request request) throws IOException {
    rig.restart();

    assertFails(
        Kind.INVALID_ARGUMENT,
        () -> Calls.serve(rig, ByteString.EMPTY, request.toByteString()),
        "malformed");
  }

  @Test
  void aWorkerAllocatesNothingForBytesThatItsSpoolCannotHold() throws Exception {
    Extent.Builder huge =
        Extent.newBuilder().setLength(1 << 30).addAllChecksums(Collections.nCopies(1 << 13, 0));
    huge.getBufferedBuilder().setWorker(Rig.WORKER_ID).setPosition(1L << 32);
    ChunkBytes.Builder write =
        ChunkBytes.newBuilder().setChunk(CHUNK).setBytes(ByteString.copyFromUtf8("abc"));
    List<ByteString> requests =
        List.of(
            request(Calls.WRITE, write.build()).toByteString(),
            request(Calls.READ, huge.build()).toByteString());

    assertThat(Targets.REQUESTS.run(Target.input(0, Records.join(requests)))).isEmpty();
  }

  @Test
  void aStrayFileInALogsDirectoryIsNotASegment() throws IOException {
    rig.env.disk.files.put(Rig.WORKER.resolve("spool/01.log"), new byte[0]);

    assertThat(rig.restart().status("/").getDirectory()).isTrue();
  }

  private void journal(Consumer<JournalEntry.Builder> edit) throws IOException {
    Journal journal = new Journal(rig.bucket, VolumeObject.open(rig.bucket).getId());
    JournalEntry.Builder entry = Journal.after(journal.head(), JournalEntry.Kind.CHANGES, 1);
    edit.accept(entry);
    journal.append(entry.build());
  }

  private static Place.Builder under(long parentId) {
    return Place.newBuilder().setParentId(parentId).setName("loop");
  }

  private static StoredRow row(Key key, MessageLite.Builder value) {
    return StoredRow.newBuilder()
        .setKey(key.toByteString())
        .setValue(value.build().toByteString())
        .build();
  }

  private static void assertFails(Kind kind, Environment.Work call, String words) {
    assertThatThrownBy(call::run)
        .hasMessageContaining(words)
        .matches(e -> PackException.is(e, kind), kind.name());
  }
}
