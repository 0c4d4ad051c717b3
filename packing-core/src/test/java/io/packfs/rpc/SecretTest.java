package io.packfs.rpc;

import static io.packfs.rpc.Loopback.assertFails;
import static org.assertj.core.api.Assertions.assertThat;

import io.packfs.env.Environment;
import io.packfs.error.PackException.Kind;
import io.packfs.format.VolumeIdentity;
import io.packfs.store.Content;
import io.packfs.store.ObjectStore;
import io.packfs.store.Stores;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Collections;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SecretTest {
  private static final VolumeIdentity VOLUME = VolumeIdentity.newBuilder().setId(7).build();

  private ObjectStore store;

  @BeforeEach
  void openStore(@TempDir Path directory) throws IOException {
    store = Stores.directory(directory);
  }

  @AfterEach
  void closeStore() throws IOException {
    store.close();
  }

  @Test
  void processesThatRaceToCreateItAllGetTheSame() throws Exception {
    ExecutorService threads = Executors.newCachedThreadPool();
    Callable<Secret> create = this::create;

    for (Future<Secret> secret : threads.invokeAll(Collections.nCopies(8, create))) {
      assertThat(secret.get().bytes()).hasSize(32).isEqualTo(Secret.read(store, VOLUME).bytes());
    }
    threads.shutdown();
  }

  @Test
  void itsTextNamesOnlyTheVolume() throws IOException {
    assertThat(create()).hasToString("the secret of volume 7");
  }

  @Test
  void anotherVolumesSecretIsRefused() throws IOException {
    create();

    assertFails(
        () -> Secret.read(store, VOLUME.toBuilder().setId(8).build()),
        Kind.DAMAGED,
        "auth/secret",
        "another volume");
  }

  @Test
  void readingNeverCreatesIt() {
    assertFails(() -> Secret.read(store, VOLUME), Kind.DAMAGED, "auth/secret", "missing");
  }

  @Test
  void aDamagedSecretIsNotReplaced() throws IOException {
    store.put("auth/secret", Content.of(new byte[40]));

    assertFails(this::create, Kind.DAMAGED, "auth/secret", "the next host writes a new one");
  }

  private Secret create() throws IOException {
    return Secret.readOrCreate(store, VOLUME, Environment.system());
  }
}
