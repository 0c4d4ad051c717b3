package io.packfs.hadoop;

import io.packfs.client.PackClient;
import io.packfs.error.PackException;
import io.packfs.protocol.Inode;
import java.io.IOException;

/** Makes calls on a client: counts each, and gives its failure the type that HDFS would. */
final class VolumeCalls {
  interface Call<T> {
    T on(PackClient client) throws IOException;
  }

  interface Action {
    void on(PackClient client) throws IOException;
  }

  private final PackClient client;
  private final Usage usage;

  VolumeCalls(PackClient client, Usage usage) {
    this.client = client;
    this.usage = usage;
  }

  <T> T get(Operation operation, String path, Call<T> call) throws IOException {
    usage.count(operation);
    try {
      return call.on(client);
    } catch (PackException e) {
      throw operation.translate(e, path);
    }
  }

  void run(Operation operation, String path, Action action) throws IOException {
    get(
        operation,
        path,
        target -> {
          action.on(target);
          return true;
        });
  }

  Inode status(String path) throws IOException {
    return get(Operation.STATUS, path, target -> target.status(path));
  }
}
