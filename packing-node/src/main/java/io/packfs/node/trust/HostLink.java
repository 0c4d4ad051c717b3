package io.packfs.node.trust;

import com.google.protobuf.ByteString;
import io.packfs.error.PackException;
import io.packfs.error.PackException.Kind;
import io.packfs.format.Holder;
import io.packfs.format.JournalEntry;
import io.packfs.format.VolumeContext;
import io.packfs.master.journal.Journal;
import io.packfs.node.trust.Proofs.Author;
import io.packfs.protocol.Call;
import io.packfs.protocol.CallContext;
import io.packfs.protocol.Calls;
import io.packfs.protocol.HostDescription;
import io.packfs.protocol.Service;
import io.packfs.rpc.Contact;
import io.packfs.store.Content;
import io.packfs.store.Stores;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;

/**
 * Calls the host that a journal entry names. A copy of a store names the original's host, so it
 * first makes sure that the host serves this store. Before the first change, it proves that this
 * process can write there. See {@link HostGate}.
 */
public final class HostLink implements Service {
  /** By then a host that answers has renewed its lease. */
  private static final Duration LOOK_AGAIN = Duration.ofSeconds(10);

  final Holder holder;

  private final VolumeContext volume;
  private final Peers peers;
  private final Service host;
  private final long namingEntry;

  private final SharedAttempt turn;

  private volatile boolean servesThisStore;
  private volatile long nextLookNanos;
  private volatile String hostsStore = "";
  private volatile boolean servesAnotherStore;
  private volatile long proofs;

  HostLink(VolumeContext volume, Peers peers, JournalEntry entry) {
    this.holder = entry.getHolder();
    this.volume = volume;
    this.peers = peers;
    this.host =
        peers.at(
            new Contact(
                holder.getAddress(),
                holder.getPort(),
                holder.getCertificate(),
                holder.getReaderToken()));
    this.namingEntry = entry.getNumber();
    this.turn = new SharedAttempt(volume.env);
    this.nextLookNanos = volume.env.monotonicNanos();
  }

  /** Until this is true, the host may be that of a copy's original. */
  public boolean servesThisStore() {
    return servesThisStore;
  }

  /** Once true, it is certain: the host has no lease on this store, and never gets one. */
  public boolean servesAnotherStore() {
    return servesAnotherStore;
  }

  @Override
  public <Q, A> A call(Call<Q, A> call, Q question, CallContext context) throws IOException {
    checkStore();
    if (call.is(Call.Trait.FOR_READERS)) {
      return host.call(call, question, context);
    }
    if (proofs == 0) {
      proveAfter(0);
    }
    long seen = proofs;
    try {
      return host.call(call, question, context);
    } catch (PackException e) {
      if (e.kind() != Kind.ACCESS_DENIED) {
        throw e;
      }
      // The host remembers only so many writers, and only for so long.
      proveAfter(seen);
      context.markSent();
      return host.call(call, question, context);
    }
  }

  /** Sees that the host knows this process as a writer, so that it tells its workers so. */
  public void prove() throws IOException {
    checkStore();
    proveAfter(proofs);
  }

  private void checkStore() throws IOException {
    if (isTimeToLook()) {
      turn.runIf(this::isTimeToLook, this::look);
    }
    if (servesAnotherStore) {
      throw anotherStore();
    }
  }

  private boolean isTimeToLook() {
    return !servesThisStore
        && !servesAnotherStore
        && volume.env.monotonicNanos() - nextLookNanos >= 0;
  }

  /**
   * One store can have two names, and on two networks two stores can have one. This costs no PUT if
   * the names agree and the host's entries arrive here.
   */
  private void look() throws IOException {
    HostDescription described = ask(Calls.DESCRIBE_HOST, Calls.NONE);
    hostsStore = described.getStore();
    boolean sameName = hostsStore.equals(Stores.location(volume.settings));
    if (sameName && described.getNewestEntry() <= namingEntry) {
      nextLookNanos = volume.env.monotonicNanos() + LOOK_AGAIN.toNanos();
    } else if (sameName && hostWrote(described.getNewestEntry())) {
      servesThisStore = true;
    } else {
      lookForSign();
    }
  }

  private boolean hostWrote(long number) throws IOException {
    return Kind.DAMAGED
        .emptyIfThrown(() -> new Journal(volume).read(number))
        .filter(entry -> entry.getHolder().getCertificate().equals(holder.getCertificate()))
        .isPresent();
  }

  /** Only an object that the host had before and after this process missed it shows two stores. */
  private void lookForSign() throws IOException {
    ByteString nonce = ask(Calls.PUT_SIGN, Calls.NONE);
    boolean seen =
        volume.store.stat(Author.HOST.key(nonce, peers.transport.certificate())).isPresent();
    boolean stayed = ask(Calls.REMOVE_SIGN, nonce);
    if (!seen && !stayed) {
      throw tooSlow();
    }
    servesThisStore = seen;
    servesAnotherStore = !seen;
  }

  private void proveAfter(long seen) throws IOException {
    turn.runIf(
        () -> proofs == seen,
        () -> {
          Optional<ByteString> challenge = ask(Calls.CHALLENGE, Calls.NONE);
          if (challenge.isPresent() && !meet(challenge.get())) {
            lookForSign();
            throw servesAnotherStore ? anotherStore() : tooSlow();
          }
          servesThisStore = true;
          proofs = seen + 1;
        });
  }

  /** Returns whether the host found the proof, which it then deletes. */
  private boolean meet(ByteString challenge) throws IOException {
    String key = Author.CALLER.key(challenge, peers.transport.certificate());
    try {
      volume.store.put(key, Content.of(challenge.toByteArray()));
    } catch (PackException e) {
      throw e.kind()
          .failure(
              e,
              "Only a process that can write to the store may change the volume. %s",
              e.getMessage());
    }
    Closeable withdrawal = () -> Proofs.discard(volume.store, key);
    try {
      if (ask(Calls.CHECK_PROOF, challenge)) {
        return true;
      }
    } catch (PackException e) {
      try (withdrawal) {
        throw e;
      }
    }
    withdrawal.close();
    return false;
  }

  private <Q, A> A ask(Call<Q, A> call, Q question) throws IOException {
    if (holder.getCertificate().isEmpty()) {
      throw olderRelease();
    }
    return host.call(call, question);
  }

  /** Version 1 names no certificate, and lets in whoever can read the store. */
  private PackException olderRelease() {
    String remedy = "Stop it, and every other process of that release on this volume.";
    return peers.transport.findsVersionOne(
            holder.getAddress(), holder.getPort(), volume.identity.getId())
        ? Kind.MISCONFIGURED.failure(
            "Process %s on %s hosts %s with an older release of PackFS. %s The next process"
                + " then upgrades the volume.",
            holder.getPid(), holder.getHost(), volume.store, remedy)
        : Kind.UNREACHABLE.failure("That process is of an older release of PackFS. %s", remedy);
  }

  private PackException anotherStore() {
    return Kind.NO_MASTER.failure(
        "Process %s on %s serves another store (%s), of which %s is a copy.",
        holder.getPid(), holder.getHost(), hostsStore, volume.store);
  }

  private PackException tooSlow() {
    return Kind.NO_MASTER.failure(
        "An object under %s/%s was removed too early.", volume.store, Proofs.PREFIX);
  }
}
