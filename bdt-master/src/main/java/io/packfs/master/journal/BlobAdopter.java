package io.packfs.master.journal;

import io.packfs.api.SafetyRule;
import io.packfs.blob.BlobId;
import io.packfs.blob.BlobLayout;
import io.packfs.blob.BlobNames;
import io.packfs.blob.Chunk;
import io.packfs.blob.PushedBlob;
import io.packfs.error.PackException;
import io.packfs.error.PackException.Kind;
import io.packfs.format.JournalEntry;
import io.packfs.format.WholeBlob;
import io.packfs.master.journal.AwaitedChunks.Awaited;
import io.packfs.master.journal.Ledger.Needs;
import io.packfs.master.namespace.BlobRows;
import io.packfs.master.namespace.Casualties;
import io.packfs.master.namespace.ChunkAdoption;
import io.packfs.master.namespace.CollectionSchedule;
import io.packfs.master.namespace.Replacements;
import io.packfs.master.namespace.Rows;
import io.packfs.master.namespace.Transaction;
import io.packfs.state.AwaitedChunk;
import io.packfs.store.ObjectStore;
import io.packfs.table.Row;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** How buffered chunks stop holding the journal back: they land in a blob, or are declared lost. */
public final class BlobAdopter {
  private static final Logger LOG = LoggerFactory.getLogger(BlobAdopter.class);

  private final Ledger ledger;
  private final Backlog backlog;
  private final ObjectStore store;

  public BlobAdopter(Ledger ledger, ObjectStore store) {
    this.store = store;
    this.ledger = ledger;
    this.backlog = ledger.backlog;
  }

  /** Adopts the blobs with this prefix that the store has and the journal lacks. */
  public void adoptStrays(String keyPrefix) throws IOException {
    BlobNames.forEach(store, keyPrefix, this::adoptIfUnknown);
  }

  /** Adopts those that the master which wrote this entry may have known, or been about to. */
  public void adoptRecentStrays(JournalEntry last) throws IOException {
    Set<BlobId> strays = new TreeSet<>(Comparator.comparing(BlobNames::key));
    // The log's rows may need these, whatever any clock says.
    for (Row logged : backlog.rowsOf(Rows.BLOB)) {
      strays.add(Rows.blobOf(logged.key()));
    }
    BlobNames.parse(last.getCarried().getKey()).ifPresent(strays::add);
    // A mirror's replay may name a worker that is newer than the entry.
    Set<Long> holders = awaited().stream().map(AwaitedChunk::getWorker).collect(Collectors.toSet());
    holders.remove(0L);
    Pushers.forEachRecentBlob(
        last.toBuilder().addAllPushers(holders).build(),
        store,
        ledger.env,
        blob -> {
          strays.remove(blob);
          adoptIfUnknown(blob);
        });
    for (BlobId unlisted : strays) {
      adoptIfUnknown(unlisted);
    }
  }

  private void adoptIfUnknown(BlobId blob) throws IOException {
    if (ledger.journaled.get(Rows.blob(blob), ledger.pageCache) == null) {
      adoptStray(blob);
    }
  }

  private void adoptStray(BlobId blob) throws IOException {
    try {
      adopt(PushedBlob.newBuilder().setId(blob).build());
    } catch (PackException e) {
      if (e.kind() != Kind.DAMAGED) {
        throw e;
      }
      // Nothing before a barrier depends on this footer, so it must not keep the volume shut.
      LOG.warn("Files that were written after the last barrier are lost: {}", e.getMessage());
    }
  }

  /**
   * Lets the cut pass a blob's chunks before it is stored, so that a barrier's two PUTs go at once.
   * Its pusher must go on until it has been adopted, or this master stops.
   */
  public void expect(PushedBlob blob, WholeBlob whole) {
    ledger.monitor.update(() -> backlog.carry(blob, whole));
  }

  /** The one way in which a pushed blob enters the table. Repeating it changes nothing. */
  public void adopt(PushedBlob reported) throws IOException {
    Optional<PushedBlob> whole =
        reported.hasFooter()
            ? Optional.of(reported)
            : BlobLayout.readFooterIfPresent(store, reported.getId());
    if (whole.isEmpty()) {
      return;
    }
    PushedBlob blob = whole.get();
    String key = BlobNames.key(blob.getId());
    ledger.monitor.update(() -> backlog.carriedIsStored |= backlog.isCarrying(key));
    try {
      enter(blob);
    } finally {
      ledger.monitor.update(() -> backlog.endAdoption(key));
    }
  }

  private void enter(PushedBlob blob) throws IOException {
    List<Awaited> landed = new ArrayList<>();
    List<Chunk> chunks = isCopy(blob) ? List.of() : blob.getFooter().getChunksList();
    int next = 0;
    while (next < chunks.size()) {
      int from = next;
      next = ledger.get(Needs.LEASE, txn -> adoptSome(txn, blob.getId(), chunks, from, landed));
    }
    ledger.attempt(
        Needs.LEASE,
        draft -> {
          // This row follows every change that needed the blob. Until the journal has it, a
          // recovery reads the footer again.
          new ChunkAdoption(draft)
              .noticeIfUnknown(blob.getFooter().getCopiedAtId(), backlog.lastId);
          new Replacements(draft).settleAll();
          new BlobRows(draft).note(blob);
          new CollectionSchedule(draft).noteChange();
          draft.landed = landed;
          draft.unblocks = true;
          return blob;
        });
  }

  /** A file gets a copy only by a swap, from the collector that made it. */
  @SafetyRule("copies are never adopted")
  private static boolean isCopy(PushedBlob blob) {
    return blob.getFooter().getCopiedAtId() != 0;
  }

  /** Lands awaited chunks, then adopts one that is not awaited. Returns the next one's index. */
  private int adoptSome(
      Transaction txn, BlobId blob, List<Chunk> chunks, int from, List<Awaited> landed)
      throws IOException {
    for (int index = from; index < chunks.size(); index++) {
      Chunk chunk = chunks.get(index);
      Awaited awaited = backlog.awaited.land(chunk, blob);
      if (awaited == null) {
        new ChunkAdoption(txn).adopt(BlobLayout.placed(chunk, blob), backlog.lastId);
        return index + 1;
      }
      landed.add(awaited);
    }
    return chunks.size();
  }

  /** Called once every blob that earlier processes pushed has been adopted. */
  public void footersWereRead() {
    ledger.monitor.update(backlog::footersWereRead);
  }

  /** Gives up on those of these chunks that have not landed. Returns how many. */
  public int declareLost(List<AwaitedChunk> doomed) throws IOException {
    return ledger.attempt(
        Needs.LEASE,
        draft -> {
          List<AwaitedChunk> chunks = stillAwaited(doomed);
          if (!chunks.isEmpty()) {
            List<Row> recent = backlog.rowsOf(Rows.ENTRY);
            new Casualties(draft).markLost(chunks, recent, ledger.roster::writer);
            draft.change.addAllLost(chunks);
            draft.unblocks = true;
          }
          return chunks.size();
        });
  }

  public List<AwaitedChunk> stillAwaited(List<AwaitedChunk> chunks) {
    return ledger.monitor.get(
        () -> chunks.stream().filter(backlog.awaited::isOutstanding).collect(Collectors.toList()));
  }

  /** The chunks that the journal waits for. */
  public List<AwaitedChunk> awaited() {
    return ledger.monitor.get(backlog.awaited::outstanding);
  }
}
