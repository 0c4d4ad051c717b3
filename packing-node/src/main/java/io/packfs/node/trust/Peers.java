package io.packfs.node.trust;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.ByteString;
import io.packfs.config.Keys;
import io.packfs.env.Environment.Work;
import io.packfs.error.Failures.Action;
import io.packfs.error.Failures.Task;
import io.packfs.error.PackException;
import io.packfs.error.PackException.Kind;
import io.packfs.format.JournalEntry;
import io.packfs.format.Malformed;
import io.packfs.format.VolumeContext;
import io.packfs.protocol.Call;
import io.packfs.protocol.CallContext;
import io.packfs.protocol.Calls;
import io.packfs.protocol.Reply;
import io.packfs.protocol.Request;
import io.packfs.protocol.Service;
import io.packfs.protocol.WorkerInfo;
import io.packfs.rpc.Addresses;
import io.packfs.rpc.Contact;
import io.packfs.rpc.Transport;
import io.packfs.rpc.Transport.Link;
import io.packfs.rpc.Transport.Listener;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** This process's connections to the volume's other processes, and theirs to it. */
public final class Peers implements Closeable {
  /** Lets a peer's own timeout, which knows the cause, come first. */
  private static final Duration MARGIN = Duration.ofSeconds(10);

  private static final int FEW = 64;

  /** One process. Its link is made on first use, and again after it breaks. */
  private final class Peer {
    private final Contact contact;
    private final SharedAttempt connecting = new SharedAttempt(volume.env);
    private volatile @Nullable Link link;
    private volatile boolean forgotten;

    Peer(Contact contact) {
      this.contact = contact;
    }

    Reply call(Request request) throws IOException {
      if (needsLink()) {
        connecting.runIf(this::needsLink, this::connect);
      }
      try {
        return Malformed.parse(Reply.parser(), requireNonNull(link).call(request, deadline));
      } catch (Malformed e) {
        throw Kind.DAMAGED.failure(
            "The reply of %s is malformed: %s. Run the same PackFS release in every process.",
            contact, e.why());
      }
    }

    private boolean needsLink() {
      Link open = link;
      return open == null || !open.isOpen();
    }

    private void connect() throws IOException {
      Link open = transport.connect(contact);
      link = open;
      if (closed) {
        open.close();
        throw Kind.CLOSED.failure("%s has been closed", volume.store);
      }
      if (forgotten) {
        open.close(); // Nothing else would. The call fails, and its retry makes a new link.
      }
    }

    boolean isUnreachable() {
      Link open = link;
      return open == null ? connecting.lastFailure != null : !open.isOpen();
    }

    void disconnect() {
      Link open = link;
      if (open != null) {
        open.close();
      }
    }
  }

  private final class Answerer implements Transport.Handler {
    private final Service usual;

    Answerer(Service usual) {
      this.usual = usual;
    }

    @Override
    public Reply handle(ByteString caller, ByteString request) throws IOException {
      return handle(caller, request, Work::run);
    }

    @Override
    public Reply handle(ByteString caller, ByteString request, Action<Work> beforeReply)
        throws IOException {
      Action<Work> later = wait -> beforeReply.apply(() -> unlessStopping(wait.asTask()));
      return unlessStopping(() -> Calls.serve(this::serviceFor, caller, request, later));
    }

    private Service serviceFor(Call<?, ?> call) {
      Service keeper = mirror;
      return keeper != null && call.equals(Calls.COPY) ? keeper : usual;
    }

    private <T> T unlessStopping(Task<T> step) throws IOException {
      try {
        return step.run();
      } catch (IOException e) {
        // That this process has closed its store or its links is no reason for the caller to give
        // up.
        throw closed ? new PackException(Kind.UNREACHABLE, "The process is stopping.", e) : e;
      }
    }
  }

  /** Callers must know it. It is told only to the journal, or to the master. */
  public final ByteString readerToken;

  public final Transport transport;
  private final VolumeContext volume;
  private final Duration deadline;
  private final Map<List<Object>, Peer> peers = new ConcurrentHashMap<>();
  private @Nullable HostLink lastHost;
  private volatile @Nullable Listener listener;
  private volatile boolean closed;

  /** Answers {@code COPY}, whatever else this process is at the moment. */
  public volatile @Nullable Service mirror;

  public Peers(VolumeContext volume, Transport transport) {
    this.volume = volume;
    this.transport = transport;
    this.deadline = volume.settings.get(Keys.TIMEOUT).plus(MARGIN);
    this.readerToken = newSecret();
  }

  public ByteString newSecret() {
    return Proofs.newNonce(volume.env);
  }

  /** The same link for all of one host's entries, so that what it has found out holds. */
  public synchronized HostLink hostIn(JournalEntry entry) {
    if (lastHost == null || !lastHost.holder.equals(entry.getHolder())) {
      lastHost = new HostLink(volume, this, entry);
    }
    return lastHost;
  }

  /** A worker that the master has named. */
  public Service at(WorkerInfo worker) {
    return at(
        new Contact(
            worker.getAddress(),
            worker.getPort(),
            worker.getCertificate(),
            worker.getReaderToken()));
  }

  Service at(Contact contact) {
    return new Service() {
      @Override
      public <Q, A> A call(Call<Q, A> call, Q question, CallContext context) throws IOException {
        Peer peer = peerAt(contact, call.is(Call.Trait.OWN_LINK));
        return call.answerIn(peer.call(call.toRequest(question, context)), context);
      }
    };
  }

  private Peer peerAt(Contact contact, boolean forHeartbeats) {
    List<Object> key =
        List.of(contact.toString(), contact.certificate, contact.readerToken, forHeartbeats);
    if (peers.size() >= FEW && !peers.containsKey(key)) {
      forgetUnreachable();
    }
    return peers.computeIfAbsent(key, unused -> new Peer(contact));
  }

  /** Every job that ever hosted had a port of its own, and a daemon outlives them all. */
  private void forgetUnreachable() {
    peers.forEach(
        (key, peer) -> {
          if (peer.isUnreachable() && peers.remove(key, peer)) {
            peer.forgotten = true;
            peer.disconnect();
          }
        });
  }

  /** Starts to serve peers, unless it has already, and returns the port. One caller at a time. */
  public int listen(Service service) throws IOException {
    Listener open = listener;
    if (open == null) {
      open =
          transport.listen(
              Addresses.bind(volume.settings),
              volume.settings.get(Keys.PORT),
              readerToken,
              new Answerer(service));
      listener = open;
    }
    return open.port();
  }

  /** Fails this process's calls, now and later. Its port stays open. */
  public void hangUp() {
    closed = true;
    peers.values().forEach(Peer::disconnect);
  }

  @Override
  public void close() throws IOException {
    hangUp();
    Listener open = listener;
    if (open != null) {
      open.close();
    }
  }
}
