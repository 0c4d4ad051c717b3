package io.packfs.master.recovery;

import io.packfs.blob.BlobId;
import io.packfs.blob.BlobLayout;
import io.packfs.blob.BlobNames;
import io.packfs.error.PackException;
import io.packfs.error.PackException.Kind;
import io.packfs.format.Holder;
import io.packfs.format.VolumeContext;
import io.packfs.format.VolumeIdentity;
import io.packfs.master.journal.Landings;
import io.packfs.master.journal.Ledger;
import io.packfs.master.namespace.Casualties;
import io.packfs.master.namespace.Namespace;
import io.packfs.master.peers.UnsettledFiles;
import io.packfs.store.ObjectStore;
import io.packfs.store.StoredObject;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What a new master does after its claim and before it serves clients. */
public final class Recovery {
  private static final Logger LOG = LoggerFactory.getLogger(Recovery.class);

  private final LocalState state;
  private final Ledger ledger;
  private final Landings landings;
  private final ObjectStore store;
  private final VolumeIdentity identity;

  public Recovery(LocalState state, Ledger ledger, VolumeContext volume) {
    this.state = state;
    this.ledger = ledger;
    this.landings = new Landings(ledger);
    this.store = volume.store();
    this.identity = volume.identity();
  }

  /** Adopts the blobs that the last master pushed but did not journal. */
  public void adoptBlobs() throws IOException {
    List<BlobId> unknown = List.of();
    if (!state.wasReleased()) {
      unknown = unjournaledBlobs();
      // First, because any change moves the last known id into this epoch.
      landings.noteGap();
    }
    if (!state.historyIsWhole()) {
      ledger.run(txn -> new Casualties(txn).noteUncleanTakeover());
    }
    ledger.run(txn -> new Namespace(txn).makeRootIfAbsent(identity));
    for (BlobId blob : unknown) {
      try {
        landings.adopt(BlobLayout.readFooter(store, blob));
      } catch (PackException e) {
        if (e.kind() != Kind.DAMAGED) {
          throw e;
        }
        // Nothing before a barrier depends on this footer, so it must not keep the volume shut.
        LOG.warn("Files that were written after the last barrier are lost: {}", e.getMessage());
      }
    }
    landings.footersWereRead();
  }

  private List<BlobId> unjournaledBlobs() throws IOException {
    List<BlobId> unknown = new ArrayList<>();
    List<StoredObject> page = store.list(BlobNames.PREFIX, "");
    while (true) {
      for (StoredObject object : page) {
        Optional<BlobId> blob = BlobNames.parse(object.key());
        if (blob.isPresent() && !landings.isJournaled(blob.get())) {
          unknown.add(blob.get());
        }
      }
      if (page.size() < ObjectStore.LIST_PAGE) {
        return unknown;
      }
      page = store.list(BlobNames.PREFIX, page.get(page.size() - 1).key());
    }
  }

  /** Settles what the last master left, once this slot's worker has pushed what it still had. */
  public void finish(Holder self) throws IOException {
    int lost = landings.declareLost(worker -> worker == self.getSlotId());
    if (lost > 0) {
      LOG.warn("The spool is missing {} pieces of files. Reading those files will fail.", lost);
    }
    long dead = state.predecessorInSlot() == self.getClient() ? 0 : state.predecessorInSlot();
    UnsettledFiles.forEach(
        ledger,
        (file, row) -> {
          if (!state.historyIsWhole()) {
            ledger.run(txn -> new Casualties(txn).orphan(file));
          }
          if (dead != 0 && row.getClient() == dead) {
            ledger.run(txn -> new Casualties(txn).endLease(file, dead));
          }
        });
    state.table().markRecovered();
    ledger.allowIdling();
  }
}
