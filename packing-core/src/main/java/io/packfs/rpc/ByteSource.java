package io.packfs.rpc;

import java.io.IOException;

/** Bytes that arrive bit by bit. */
interface ByteSource {
  /** Copies what has arrived into {@code target[from, to)}, and returns where the copy ends. */
  int fill(byte[] target, int from, int to) throws IOException;
}
