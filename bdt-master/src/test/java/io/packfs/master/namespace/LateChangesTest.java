package io.packfs.master.namespace;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import com.google.protobuf.MessageLite;
import com.google.protobuf.Parser;
import io.packfs.api.SafetyRule;
import io.packfs.blob.BlobId;
import io.packfs.blob.BlobLayout;
import io.packfs.blob.BlobNames;
import io.packfs.blob.Checksums;
import io.packfs.blob.Chunk;
import io.packfs.blob.Extent;
import io.packfs.blob.PushedBlob;
import io.packfs.blob.Write;
import io.packfs.env.Environment;
import io.packfs.format.BlobRow;
import io.packfs.format.VolumeIdentity;
import io.packfs.protocol.Create;
import io.packfs.protocol.Snapshot;
import io.packfs.state.ExtentUse;
import io.packfs.table.Key;
import io.packfs.table.Row;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

/** Reports and swaps that arrive after the table has moved on. */
class LateChangesTest {
  private static final BlobId PUSHED = BlobNames.id(1, 1, 10);
  private static final BlobId COPY = BlobNames.id(2, 2, 10);

  /** A table in memory. */
  private static final class MemoryRows implements Transaction {
    private final NavigableMap<Key, byte[]> rows = new TreeMap<>();
    private long lastId = Tree.ROOT_ID;

    @Override
    public <T extends MessageLite> @Nullable T get(Key key, Parser<T> parser) throws IOException {
      byte[] value = rows.get(key);
      return value == null ? null : parser.parseFrom(value);
    }

    @Override
    public List<Row> scan(Key prefix, Key from, int limit) {
      return rows.tailMap(from).entrySet().stream()
          .filter(row -> row.getKey().startsWith(prefix))
          .limit(limit)
          .map(row -> new Row(row.getKey(), row.getValue()))
          .toList();
    }

    @Override
    public void put(Key key, MessageLite value) {
      rows.put(key, value.toByteArray());
    }

    @Override
    public void insert(Key key, MessageLite value) {
      put(key, value);
    }

    @Override
    public void delete(Key key) {
      rows.remove(key);
    }

    @Override
    public long newId() {
      return ++lastId;
    }

    @Override
    public long nowMillis() {
      return 1;
    }

    @Override
    public Extent placed(Extent extent) {
      return extent;
    }

    @Override
    public void await(Chunk chunk) {
      throw new AssertionError("Nothing here is buffered");
    }
  }

  private final Transaction txn = new MemoryRows();

  @Test
  @SafetyRule("a census sees parked chunks")
  void aParkedChunkNeverMovesSinceItsWriterMayYetNameItsPlace() throws IOException {
    Write write = create();
    Chunk beyondAGap = Chunk.newBuilder().setWrite(write).setExtent(extent(PUSHED, 100)).build();
    new ChunkAdoption(txn).adopt(beyondAGap, write.getId());

    new ExtentUses(txn).swap(uses().get(0), List.of(extent(COPY, 0)));

    assertThat(uses()).map(ExtentUse::getExtent).containsExactly(extent(PUSHED, 100));
  }

  @Test
  void aLateReportLeavesADeadBlobDead() throws IOException {
    BlobRow dead = BlobRow.newBuilder().setDead(true).setAdoptedId(1).build();
    new BlobRows(txn).put(PUSHED, dead);

    new BlobRows(txn).note(PushedBlob.newBuilder().setId(PUSHED).build());

    assertThat(new BlobRows(txn).find(PUSHED)).isEqualTo(dead);
  }

  @Test
  void aSwapWritesNoRowForAFileThatIsBeingReclaimed() throws IOException {
    Write write = createWithFiveExtents();
    ExtentUse withARowOfItsOwn = uses().get(4);
    new Namespace(txn).delete("/file", false);

    new ExtentUses(txn).swap(withARowOfItsOwn, List.of(extent(COPY, 0)));

    assertThat(Extents.page(txn, write.getFileId(), 0)).containsExactly(extent(PUSHED, 40));
  }

  @Test
  void aSwapLeavesAnExtentOfTheInodeThatHasChangedSince() throws IOException {
    assertALateSwapChangesNothing(0);
  }

  @Test
  void aSwapLeavesAnExtentsRowThatHasChangedSince() throws IOException {
    assertALateSwapChangesNothing(4);
  }

  private void assertALateSwapChangesNothing(int index) throws IOException {
    createWithFiveExtents();
    ExtentUse stale = uses().get(index);
    new ExtentUses(txn).swap(stale, List.of(extent(COPY, 0)));

    new ExtentUses(txn).swap(stale, List.of(extent(PUSHED, 0)));

    assertThat(uses().get(index).getExtent().getStored().getBlob()).isEqualTo(COPY);
  }

  @Test
  @SafetyRule("a half-made snapshot is reclaimed")
  void theNextMasterReclaimsASnapshotThatWasNeverLinked() throws IOException {
    copyASnapshot(7);

    assertThat(new Reclaimer(txn, Duration.ZERO).next(0, 8)).isPresent();
  }

  @Test
  void aMasterDoesNotReclaimTheSnapshotThatItIsMaking() throws IOException {
    copyASnapshot(7);

    assertThat(new Reclaimer(txn, Duration.ZERO).next(0, 7)).isEmpty();
  }

  private void copyASnapshot(long master) throws IOException {
    create();
    Transaction.Runner table =
        new Transaction.Runner() {
          @Override
          public <T> T run(Transaction.Work<T> work) throws IOException {
            return work.run(txn);
          }
        };
    Snapshot request = Snapshot.newBuilder().setDirectory("/").setName("s").build();
    new SnapshotCopy(request, new EditQueue(table, Environment.system()), master).copyFrom(txn);
  }

  private Write createWithFiveExtents() throws IOException {
    Write write = create();
    for (int offset = 0; offset < 50; offset += 10) {
      Chunk chunk = Chunk.newBuilder().setWrite(write).setExtent(extent(PUSHED, offset)).build();
      new ChunkAdoption(txn).adopt(chunk, write.getId());
    }
    return write;
  }

  private Write create() throws IOException {
    new Namespace(txn).makeRootIfAbsent(VolumeIdentity.getDefaultInstance());
    return new Writes(txn, 1).create(Create.newBuilder().setPath("/file").build()).getWrite();
  }

  private List<ExtentUse> uses() throws IOException {
    List<ExtentUse> uses = new ArrayList<>();
    for (Row entry : txn.scan(Key.of(Rows.ENTRY), Key.of(Rows.ENTRY), Integer.MAX_VALUE)) {
      new ExtentUses(txn).forEachUse(entry, uses::add);
    }
    return uses;
  }

  private static Extent extent(BlobId blob, long fileOffset) {
    Extent bytes = Checksums.describe(fileOffset, ByteString.copyFrom(new byte[10]));
    return BlobLayout.in(blob, BlobLayout.at(0, bytes));
  }
}
