package io.packfs.node.trust;

import com.google.protobuf.ByteString;
import io.packfs.error.PackException;
import io.packfs.error.PackException.Kind;
import io.packfs.format.JournalEntry;
import io.packfs.format.VolumeContext;
import io.packfs.node.trust.Proofs.Author;
import io.packfs.protocol.Call;
import io.packfs.protocol.CallContext;
import io.packfs.protocol.Calls;
import io.packfs.protocol.Handlers;
import io.packfs.protocol.HostDescription;
import io.packfs.protocol.Service;
import io.packfs.store.Stores;
import java.io.IOException;
import java.util.Optional;
import java.util.function.Supplier;

/** A host's side of trust: it learns from its own store who may write. See {@link HostLink}. */
public final class HostGate implements Service {
  /** The host behind the gate. Each method throws {@code NO_MASTER} while there is none. */
  public interface Hosted {
    Service serviceFor(Call<?, ?> call) throws PackException;

    /** Tells this host's newest entry, also once it has stopped. */
    Supplier<JournalEntry> journalMarks() throws PackException;

    boolean handOver(long successor, boolean insists) throws IOException;
  }

  private final Hosted host;
  private final KnownWriters writers;
  private final Proofs proofs;
  private final Handlers calls;

  public HostGate(VolumeContext volume, Hosted host) {
    this.host = host;
    this.writers = new KnownWriters(volume);
    this.proofs = new Proofs(volume.store, volume.env);
    this.calls =
        new Handlers() {
          @Override
          protected <Q, A> A otherwise(Call<Q, A> call, Q question, CallContext from)
              throws IOException {
            Supplier<JournalEntry> journaled = host.journalMarks();
            A answer = host.serviceFor(call).call(call, question, from);
            if (call.is(Call.Trait.CHANGE)
                || call.equals(Calls.BARRIER)
                || call.equals(Calls.COMMIT)) {
              from.journaled = journaled.get();
            }
            return answer;
          }
        };
    calls.on(Calls.HAND_OVER, (insists, from) -> host.handOver(from.client, insists));
    calls.on(Calls.DESCRIBE_HOST, (none, from) -> describe(Stores.location(volume.settings)));
    calls.on(Calls.PUT_SIGN, (none, from) -> putSign(from.certificate));
    calls.on(Calls.REMOVE_SIGN, (nonce, from) -> proofs.end(Author.HOST, nonce, from.certificate));
    calls.on(
        Calls.CHALLENGE,
        (none, from) ->
            writers.willKeep(from.certificate)
                ? Optional.empty()
                : Optional.of(proofs.begin(Author.CALLER, from.certificate)));
    calls.on(Calls.CHECK_PROOF, (nonce, from) -> checkProof(nonce, from.certificate));
    calls.on(Calls.VOUCH, (certificate, from) -> writers.has(certificate));
  }

  @Override
  public <Q, A> A call(Call<Q, A> call, Q question, CallContext from) throws IOException {
    host.serviceFor(call); // A process that does not host vouches for nothing.
    writers.check(call, from);
    return calls.call(call, question, from);
  }

  /** Removes the proofs of callers that never came back. */
  public void expireProofs() throws IOException {
    proofs.expire();
  }

  private HostDescription describe(String store) throws IOException {
    try {
      host.serviceFor(Calls.GREET).call(Calls.GREET, Calls.NONE);
    } catch (PackException e) {
      throw e.kind() == Kind.CLOSED ? cannotUseStore(e) : e;
    }
    return HostDescription.newBuilder()
        .setStore(store)
        .setNewestEntry(host.journalMarks().get().getNumber())
        .build();
  }

  private boolean checkProof(ByteString nonce, ByteString caller) throws IOException {
    if (proofs.end(Author.CALLER, nonce, caller)) {
      writers.add(caller);
    }
    return writers.has(caller);
  }

  private ByteString putSign(ByteString caller) throws IOException {
    try {
      return proofs.begin(Author.HOST, caller);
    } catch (PackException e) {
      throw cannotUseStore(e);
    }
  }

  /** The caller's store may be another, and sound: it must go on looking for its master. */
  private static PackException cannotUseStore(PackException cause) {
    return Kind.UNREACHABLE.failure(cause, "It cannot use its store. %s", cause.getMessage());
  }
}
