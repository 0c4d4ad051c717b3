package io.packfs.rpc;

import com.google.protobuf.ByteString;
import com.google.protobuf.MessageLite;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;

/** One connection to a peer. Threads share it, and their calls do not wait for each other. */
public interface Link extends Closeable {
  /**
   * Waits for the reply. After {@code UNREACHABLE} or an {@code InterruptedIOException}, the
   * request may have taken effect, or take effect later. Nothing is retried.
   */
  ByteString call(MessageLite request, Duration deadline) throws IOException;

  /** Once false, always false: connect again. */
  boolean isOpen();

  /** Calls under way fail with {@code UNREACHABLE}. */
  @Override
  void close();
}
