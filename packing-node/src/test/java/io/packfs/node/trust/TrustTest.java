package io.packfs.node.trust;

import static io.packfs.testkit.Checks.assertFails;
import static io.packfs.testkit.Checks.bytes;
import static io.packfs.testkit.Checks.eventually;
import static io.packfs.testkit.Checks.inBackground;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import io.packfs.client.PackOutput;
import io.packfs.error.PackException.Kind;
import io.packfs.format.Holder;
import io.packfs.node.TestVolume;
import io.packfs.node.VolumeTestBase;
import io.packfs.node.trust.Proofs.Author;
import io.packfs.protocol.Call;
import io.packfs.protocol.CallContext;
import io.packfs.protocol.Calls;
import io.packfs.protocol.Reply;
import io.packfs.protocol.Request;
import io.packfs.protocol.Service;
import io.packfs.protocol.WorkerInfo;
import io.packfs.rpc.Contact;
import io.packfs.rpc.Transport.Link;
import io.packfs.store.Content;
import io.packfs.testkit.FaultyStore;
import io.packfs.testkit.ReadOnlyStore;
import io.packfs.testkit.TestNetwork;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Future;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Only a process that can write to the store changes the volume. */
class TrustTest extends VolumeTestBase {
  /** Spelled out again, so that opening a call to readers takes a second thought. */
  private static final Set<String> HARMLESS =
      Set.of(
          "status",
          "list",
          "extents",
          "describe",
          "list_keys",
          "stored_bytes",
          "summary",
          "extended_attributes",
          "find_file",
          "barrier",
          "losses",
          "ping",
          "greet",
          "workers",
          "activity",
          "contents",
          "read",
          "locate",
          "describe_host",
          "put_sign",
          "remove_sign",
          "challenge",
          "check_proof",
          "vouch");

  private TestVolume.Process host;

  @BeforeEach
  void startHost() throws IOException {
    host = volume.start("host");
    host.write("/file", 100);
  }

  @Test
  void aReaderSeesBufferedFilesAndIsDeniedEachChange() throws IOException {
    volume.startWorker("worker");
    volume.startClient("writer").write("/at the worker", 200);
    TestVolume.Process reader = startReader();

    reader.assertHas("/file", 100);
    reader.assertHas("/at the worker", 200);
    assertFails(Kind.ACCESS_DENIED, () -> reader.write("/new", 1))
        .hasMessageContainingAll("Only a process that can write", "These credentials");
    assertFails(Kind.ACCESS_DENIED, () -> reader.client.delete("/file", false));
    assertFails(Kind.ACCESS_DENIED, () -> reader.rename("/file", "/moved"));
    assertFails(Kind.ACCESS_DENIED, () -> reader.client.losses(true));
    assertFails(Kind.ACCESS_DENIED, reader::collect);

    assertThat(reader.files()).containsOnlyKeys("/file", "/at the worker");
  }

  @Test
  void hostAndWorkerRefuseEveryOtherCallOfOneWhoSkipsTheProof() throws IOException {
    volume.startWorker("worker");
    TestNetwork.Plug reader = startReader().plug;
    Service master = call(reader, hostsContact());
    WorkerInfo daemon =
        master.call(Calls.WORKERS, Calls.NONE).getWorkersList().stream()
            .filter(WorkerInfo::getDaemon)
            .findAny()
            .orElseThrow();
    List<Contact> servers =
        List.of(
            hostsContact(),
            new Contact(
                daemon.getAddress(),
                daemon.getPort(),
                daemon.getCertificate(),
                daemon.getReaderToken()));
    List<String> calls =
        Calls.all().stream().map(Call::toString).filter(name -> !HARMLESS.contains(name)).toList();

    assertThat(Calls.all())
        .filteredOn(call -> call.is(Call.Trait.FOR_READERS))
        .map(Call::toString)
        .as("A call that is FOR_READERS must change nothing. Then add it to TrustTest.HARMLESS.")
        .containsExactlyInAnyOrderElementsOf(HARMLESS);
    assertThat(calls).hasSizeGreaterThan(25);
    for (String name : calls) {
      Request inHostsName =
          Request.newBuilder().setClient(holder().getClient()).setCall(name).build();
      for (Contact server : servers) {
        assertFails(
            Kind.ACCESS_DENIED,
            () -> reader.connect(server).call(inHostsName, Duration.ofMinutes(1)));
      }
    }
  }

  @Test
  void aProofCountsOnceAndOnlyForTheKeyThatWasChallenged() throws IOException {
    TestNetwork.Plug writersPlug = startReader().plug;
    TestNetwork.Plug readersPlug = startReader().plug;
    Service writer = call(writersPlug, hostsContact());
    Service reader = call(readersPlug, hostsContact());
    ByteString nonce = writer.call(Calls.CHALLENGE, Calls.NONE).orElseThrow();
    putProof(nonce, writersPlug);
    ByteString readersNonce = reader.call(Calls.CHALLENGE, Calls.NONE).orElseThrow();

    assertThat(reader.call(Calls.CHECK_PROOF, nonce)).isFalse();
    assertThat(reader.call(Calls.CHECK_PROOF, readersNonce)).isFalse();
    putProof(readersNonce, readersPlug);
    assertThat(reader.call(Calls.CHECK_PROOF, readersNonce)).as("spent").isFalse();
    assertThat(writer.call(Calls.CHECK_PROOF, nonce)).isTrue();
    assertThat(reader.call(Calls.CHALLENGE, Calls.NONE)).isPresent();
  }

  @Test
  void aSignThatTheHostPutIsNoProof() throws IOException {
    Service reader = call(startReader().plug, hostsContact());
    ByteString nonce = reader.call(Calls.PUT_SIGN, Calls.NONE);

    assertThat(proofs()).hasSize(1);
    assertThat(reader.call(Calls.CHECK_PROOF, nonce)).isFalse();
    assertThat(reader.call(Calls.REMOVE_SIGN, nonce)).isTrue();
    assertThat(reader.call(Calls.CHALLENGE, Calls.NONE)).isPresent();
  }

  @Test
  void readingCostsNobodyAProof() throws IOException {
    TestVolume.Process reader = volume.start("reader");

    reader.assertHas("/file", 100);
    assertThat(reader.files()).hasSize(1);
    reader.release();

    assertThat(reader.store.puts("")).isEmpty();
    assertThat(host.store.puts(Proofs.PREFIX)).isEmpty();
  }

  @Test
  void aWriterPaysOneProofForAllItsThreadsLinksAndWorkers() throws IOException {
    TestVolume.WorkerProcess first = volume.startWorker("first");
    TestVolume.Process writer = volume.startClient("writer");
    List<Future<?>> threads = new ArrayList<>();
    for (int i = 0; i < 8; i++) {
      String path = "/" + i;
      threads.add(inBackground(() -> writer.write(path, 10)));
    }
    for (Future<?> thread : threads) {
      volume.finish(thread);
    }
    volume.startWorker("second");
    first.stop();
    writer.plug.pull();
    writer.plug.restore();

    volume.run(() -> writer.write("/later", 10));

    assertThat(writer.store.puts("")).singleElement().asString().startsWith(Proofs.PREFIX);
    assertThat(proofs()).isEmpty();
  }

  @Test
  void anOpenFileGoesOnAtAWorkerThatANewMasterHasNotToldOfItsWriter() throws IOException {
    TestVolume.Process writer = volume.startClient("writer");
    PackOutput out = writer.create("/open");
    out.write(bytes("/open", 300));
    host.release();
    TestVolume.Process next = volume.start("next");
    volume.startWorker("worker");

    volume.run(out::close);

    next.assertHas("/open", 300);
    assertThat(writer.store.puts(Proofs.PREFIX)).hasSize(2);
  }

  @Test
  void aProofLastsAnHourAndOnlyAWriterCanRenewIt() throws IOException {
    TestVolume.Process kept = volume.startClient("kept");
    TestVolume.Process revoked = volume.startClient("revoked");
    kept.write("/kept", 10);
    revoked.write("/revoked", 10);
    host.client.sync();
    revoked.store.denyPuts();

    host.env.jump(Duration.ofMinutes(61));

    volume.run(() -> kept.client.delete("/kept", false));
    assertThat(kept.store.puts(Proofs.PREFIX)).hasSize(2);
    assertFails(
            Kind.ACCESS_DENIED, () -> volume.run(() -> revoked.client.delete("/revoked", false)))
        .hasMessageContaining("Only a process that can write to the store");
    host.assertHas("/revoked", 10);
  }

  @Test
  void theProofOfAKilledWriterExpires() throws IOException {
    abandonAProof();

    host.passTimeUntil(Duration.ofSeconds(5), () -> proofs().isEmpty());
  }

  @Test
  void whatAKilledHostAwaitedGoesBeforeTheNextProof() throws IOException {
    abandonAProof();
    host.crash();
    volume.start("host");

    volume.startClient("writer").makeDirectory("/new");

    assertThat(proofs()).isEmpty();
  }

  @Test
  void callersCannotPileUpSigns() throws IOException {
    Service reader = call(startReader().plug, hostsContact());

    for (int i = 0; i < Proofs.MOST_AWAITED + 10; i++) {
      reader.call(Calls.PUT_SIGN, Calls.NONE);
    }

    assertThat(proofs()).hasSize(Proofs.MOST_AWAITED);
  }

  @Test
  void aProofThatVanishesIsMadeAgainAndDeposesNobody() throws IOException {
    long epoch = volume.newestEntry().getEpoch();
    TestVolume.Process writer = volume.start("writer");
    writer.plug.dropRequest(
        request -> {
          if (TestNetwork.is(Calls.CHECK_PROOF).test(request)
              && writer.store.puts(Proofs.PREFIX).size() == 1) {
            proofs().clear();
          }
          return false;
        });

    volume.run(() -> writer.setMode("/file", 0600));

    assertThat(writer.store.puts(Proofs.PREFIX)).hasSize(2);
    assertThat(volume.newestEntry().getEpoch()).isEqualTo(epoch);
  }

  private void abandonAProof() throws IOException {
    TestVolume.Process writer = volume.startClient("killed");
    var lost = writer.plug.dropRequest(request -> TestNetwork.is(Calls.CHECK_PROOF).test(request));
    var unused = inBackground(() -> writer.makeDirectory("/never"));
    eventually(lost::hasHappened);
    writer.store.close();
    writer.crash();
    assertThat(proofs()).hasSize(1);
  }

  private TestVolume.Process startReader() throws IOException {
    return volume.start("reader", new FaultyStore(new ReadOnlyStore(volume.bucket)));
  }

  private Map<String, byte[]> proofs() {
    return volume.bucket.under(Proofs.PREFIX);
  }

  private void putProof(ByteString nonce, TestNetwork.Plug plug) throws IOException {
    volume.bucket.put(Author.CALLER.key(nonce, plug.certificate()), Content.of(new byte[1]));
  }

  private Holder holder() throws IOException {
    return volume.newestEntry().getHolder();
  }

  private Contact hostsContact() throws IOException {
    Holder holder = holder();
    return new Contact(
        holder.getAddress(), holder.getPort(), holder.getCertificate(), holder.getReaderToken());
  }

  private static Service call(TestNetwork.Plug plug, Contact peer) throws IOException {
    Link link = plug.connect(peer);
    return new Service() {
      @Override
      public <Q, A> A call(Call<Q, A> call, Q question, CallContext context) throws IOException {
        Request request = call.toRequest(question, context);
        return call.answerIn(Reply.parseFrom(link.call(request, Duration.ofMinutes(1))), context);
      }
    };
  }
}
