package io.packfs.master.repair;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The stretches of a file that passed their checks. */
final class IntactRuns {
  final List<List<Assembly.Piece>> runs = new ArrayList<>();

  /** Why the first byte that is not in a run is not, or null if all are. */
  final @Nullable String loss;

  IntactRuns(Assembly file, ExtentCheck extents) throws IOException {
    String first = null;
    long position = 0;
    for (Assembly.Piece piece : file.pieces()) {
      if (first == null && piece.start() > position) {
        first = nowhere(position);
      }
      ExtentCheck.Flaw flaw = extents.flawOf(piece.extent);
      long intact = piece.length;
      if (flaw != null && flaw.intactBytes < intact) {
        intact = flaw.intactBytes;
        first = first != null ? first : "at byte " + (piece.start() + intact) + ", " + flaw.why;
      }
      if (intact > 0) {
        if (runs.isEmpty() || piece.start() > position) {
          runs.add(new ArrayList<>());
        }
        runs.get(runs.size() - 1).add(new Assembly.Piece(piece.extent, intact));
        position = piece.start() + intact;
      }
    }
    loss = first == null && position < file.length() ? nowhere(position) : first;
  }

  private static String nowhere(long position) {
    return "no readable blob is known to hold byte " + position;
  }
}
