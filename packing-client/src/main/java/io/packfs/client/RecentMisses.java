package io.packfs.client;

import org.jspecify.annotations.Nullable;

/** Where the latest GETs for small reads went, to tell a crowd from chance. Not thread-safe. */
final class RecentMisses {
  private static final int REMEMBERED = 64;

  /** Random reads of 128 MiB put this many in one piece less than once in 100,000 reads. */
  private static final int CROWD = 12;

  private final BlobRead.@Nullable Source[] sources = new BlobRead.Source[REMEMBERED];
  private final long[] pieces = new long[REMEMBERED];
  private int next;

  /** Notes a miss in a numbered piece of a blob, and returns whether it is one of a crowd there. */
  boolean joinsCrowd(BlobRead.Source source, long piece) {
    sources[next] = source;
    pieces[next] = piece;
    next = (next + 1) % REMEMBERED;
    int count = 0;
    for (int i = 0; i < REMEMBERED; i++) {
      if (pieces[i] == piece && source.equals(sources[i])) {
        count++;
      }
    }
    return count >= CROWD;
  }
}
