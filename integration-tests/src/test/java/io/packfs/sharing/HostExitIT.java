package io.packfs.sharing;

import static org.assertj.core.api.Assertions.assertThat;

import io.packfs.harness.Child;
import io.packfs.harness.Sandbox;
import io.packfs.harness.Store;
import java.io.IOException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class HostExitIT {
  private static final List<String> NAMES = List.of("a", "b", "c", "d");

  @RegisterExtension final Sandbox sandbox = new Sandbox();

  private final Store store = Store.onS3();
  private final Map<String, Child> running = new LinkedHashMap<>();

  @Test
  void fourProcessesTradeFilesWhileOneHostAfterAnotherExits() throws Exception {
    for (String name : NAMES) {
      Stream<String> peers = NAMES.stream().filter(peer -> !peer.equals(name));
      String[] args = Stream.concat(Stream.of(name), peers).toArray(String[]::new);
      running.put(name, sandbox.newMachine(store).start(Trader.class, args));
    }

    Map<String, Long> written = new HashMap<>();
    while (!running.isEmpty()) {
      awaitTrade();
      String host = host();
      written.putAll(Trader.filesOf(host, running.remove(host).finish().lines()));
    }

    assertThat(sandbox.newMachine(store).sync().output()).isEmpty();
    assertThat(sandbox.newMachine(store).driver().survey()).isEqualTo(written);
  }

  private void awaitTrade() throws IOException {
    for (String name : running.keySet()) {
      Trader.awaitMore(running.get(name), "wrote", 10);
      for (String peer : running.keySet()) {
        if (!peer.equals(name)) {
          Trader.awaitMore(running.get(name), "read " + peer, 5);
        }
      }
    }
  }

  private String host() throws IOException {
    long pid = store.hostPid();
    return running.keySet().stream()
        .filter(name -> running.get(name).pid() == pid)
        .findAny()
        .orElseThrow(() -> new AssertionError("The journal names process " + pid));
  }
}
