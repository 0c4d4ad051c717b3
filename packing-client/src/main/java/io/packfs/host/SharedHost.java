package io.packfs.host;

import io.packfs.client.Connection;
import io.packfs.client.PackClient;
import io.packfs.config.Keys;
import io.packfs.config.Settings;
import java.io.Closeable;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** A host and the count of its clients. The last one to leave releases the volume. */
final class SharedHost {
  private final Host host;
  private final Connection connection;
  private int clients;
  private boolean ended;

  SharedHost(Host host, Connection connection) {
    this.host = host;
    this.connection = connection;
  }

  /** Returns null if the host has ended, or was deposed: the caller needs a new one. */
  synchronized @Nullable PackClient join(Settings settings) throws IOException {
    if (!ended && !host.isRunning()) {
      ended = true;
      host.close();
    }
    if (ended) {
      return null;
    }
    clients++;
    return new PackClient(connection, settings.get(Keys.DURABILITY), this::leave);
  }

  private void leave(boolean clientWrote) throws IOException {
    synchronized (this) {
      if (clients == 1 && !ended) {
        clients--;
        end();
        return;
      }
    }
    try (Closeable leaving = this::dropClient) {
      if (clientWrote) {
        host.barrier();
      }
    }
  }

  private synchronized void dropClient() throws IOException {
    if (--clients == 0) {
      end();
    }
  }

  /** Closes open streams, and releases the volume. */
  synchronized void end() throws IOException {
    if (ended) {
      return;
    }
    ended = true;
    // An interrupt must not cut short the one step that makes everything safe.
    boolean interrupted = Thread.interrupted();
    try (host;
        Closeable releasing = host::release) {
      connection.closeOutputs();
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }
}
