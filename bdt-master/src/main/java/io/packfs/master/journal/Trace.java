package io.packfs.master.journal;

import io.packfs.api.SafetyRule;
import io.packfs.protocol.Inode;
import io.packfs.protocol.Receipt;
import io.packfs.protocol.Replay;
import org.jspecify.annotations.Nullable;

/** What one attempt at a client's change drew and relied on, which its replay must match. */
public final class Trace {
  private static final long DIRECTORY = -1;

  /** Whether its client keeps it, for a next master. */
  final boolean kept;

  final @Nullable Receipt replayed;
  final Receipt.Builder receipt = Receipt.newBuilder();

  /** It relies on a change that would die with this master, so its replay would fail. */
  public boolean followsHost;

  /** Only mirrors keep the host's own change, and they may be lost with it. */
  public boolean byHost;

  /** It removes what the journal may hold. */
  public boolean removesSafeData;

  /** It acts on a node that is not lost. */
  public boolean metSoundNode;

  public boolean metDirectory;

  /** What the mirrors get, if the change is made. */
  public @Nullable Replay copy;

  Trace(boolean kept, @Nullable Receipt replayed) {
    this.kept = kept;
    this.replayed = replayed;
  }

  void meet(Inode node) {
    metSoundNode |= node.getState() != Inode.State.LOST;
    metDirectory |= node.getDirectory();
    if (kept) {
      receipt.addMet(node.getId()).addMet(versionOf(node));
    }
  }

  /** An open file grows by footers too, which no replay repeats. */
  private static long versionOf(Inode node) {
    long length = node.getState() == Inode.State.OPEN ? 0 : node.getLength() + 1;
    return node.getDirectory() ? DIRECTORY : (node.getChangedAt() * 31 + length) & Long.MAX_VALUE;
  }

  public Receipt receipt(long stamp, long millis) {
    return receipt.setStamp(stamp).setMillis(millis).build();
  }

  /** A directory that history lacked when the replays began has been made under another id. */
  @SafetyRule(value = "a replay checks ids and versions", brokenAs = true)
  public boolean metTheSame(Receipt original, long lastKnownId) {
    if (receipt.getMetCount() != original.getMetCount()) {
      return false;
    }
    for (int i = 0; i < receipt.getMetCount(); i += 2) {
      long version = receipt.getMet(i + 1);
      boolean remade =
          version == DIRECTORY && Math.min(receipt.getMet(i), original.getMet(i)) > lastKnownId;
      if (version != original.getMet(i + 1)
          || (!remade && receipt.getMet(i) != original.getMet(i))) {
        return false;
      }
    }
    return true;
  }
}
