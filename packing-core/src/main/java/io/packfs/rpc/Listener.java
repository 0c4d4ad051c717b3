package io.packfs.rpc;

import java.io.Closeable;

/** A port that is being served. */
public interface Listener extends Closeable {
  int port();

  /** Stops accepting, gives calls under way about two seconds to reply, and drops connections. */
  @Override
  void close();
}
