package io.packfs.master.journal;

import static org.assertj.core.api.Assertions.assertThat;

import io.packfs.error.PackException;
import io.packfs.error.PackException.Kind;
import io.packfs.format.JournalEntry;
import io.packfs.store.ObjectStore;
import java.io.IOException;
import java.lang.reflect.Proxy;
import org.junit.jupiter.api.Test;

class JournalTest {
  @Test
  void aNumberWhoseEntryIsPrunedBeforeItIsReadBackWasARivals() throws IOException {
    ObjectStore pruning =
        (ObjectStore)
            Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {ObjectStore.class},
                (store, method, arguments) -> {
                  if (method.getName().equals("putIfAbsent")) {
                    return false;
                  }
                  throw new PackException(Kind.NOT_FOUND, arguments[0] + " does not exist");
                });

    assertThat(new Journal(pruning, 1).append(JournalEntry.newBuilder().setNumber(4).build()))
        .isFalse();
  }
}
