package io.packfs.protocol;

/** What status, doctor and the web page say of a volume's mirrors. */
public final class MirrorText {
  private MirrorText() {}

  /** Whether daemons run, and yet the volume has less than it was set to have. */
  public static boolean needsAttention(Mirroring state) {
    return state.getDaemons() > 0
        && (state.getCopies() < state.getWantedCopies() || state.getFailingCount() > 0);
  }

  public static String of(Mirroring state) {
    String failing =
        state.getFailingCount() == 0
            ? ""
            : " Copies have lately failed to reach "
                + String.join(", ", state.getFailingList())
                + ". Without another mirror, changes wait for the bucket. The daemons' logs say why.";
    return copies(state) + failing;
  }

  private static String copies(Mirroring state) {
    int wanted = state.getWantedCopies();
    if (wanted == 1) {
      return "Not mirrored, since fs.pack.copies is 1.";
    }
    String remedy = state.getCopies() < wanted ? " Run daemons on " + wanted + " machines." : "";
    return state.getCopies() == 1
        ? "Not mirrored: a lost machine takes its own last seconds of changes with it." + remedy
        : "Each change is on " + state.getCopies() + " machines until the bucket has it." + remedy;
  }
}
