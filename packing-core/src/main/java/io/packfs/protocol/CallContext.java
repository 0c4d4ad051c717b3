package io.packfs.protocol;

import com.google.protobuf.ByteString;
import io.packfs.env.Environment.Work;
import io.packfs.error.Failures.Action;
import io.packfs.format.JournalEntry;
import org.jspecify.annotations.Nullable;

/** What travels beside one call's question and answer. For one thread. */
public final class CallContext {
  /** Who asks, or 0. */
  public final long client;

  /** Makes a change take effect once. It needs one only once it has left its process. */
  public @Nullable RequestId id;

  /** The key of a caller in another process. */
  public ByteString certificate = ByteString.EMPTY;

  public Sender sender = Sender.getDefaultInstance();

  /** The mark of the volume's latest loss, before a change or a read. */
  public long latestLoss;

  /** Comes with a change that its caller must keep until the journal has it. */
  public @Nullable Receipt receipt;

  /** The first id of the master that answered a change. */
  public long master;

  /** Whether the host may be killed without warning, so that each change needs a barrier. */
  public boolean strict;

  /** The number and tag of the newest journal entry, from a host in another process. */
  public @Nullable JournalEntry journaled;

  /** Takes a wait that must end before the caller is answered, and runs it now or later. */
  public Action<Work> beforeReply = Work::run;

  public CallContext(long client) {
    this.client = client;
  }

  /** Notes that an attempt has been sent, and may have taken effect. */
  public void markSent() {
    if (id != null) {
      id = id.toBuilder().setRetry(true).build();
    }
  }
}
