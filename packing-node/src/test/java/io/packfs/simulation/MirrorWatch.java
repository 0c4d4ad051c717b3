package io.packfs.simulation;

import static io.packfs.simulation.Chance.SECONDS;

import io.packfs.format.JournalEntry;
import io.packfs.protocol.Loss;
import io.packfs.protocol.LossText;
import io.packfs.simulation.Member.Part;
import java.util.ArrayList;
import java.util.List;

/** With daemons on two machines, a fault of one machine makes no loss at all. */
final class MirrorWatch {
  /** For daemons to start, elect a master and get their mirrors. */
  static final long SETTLING_NANOS = 20 * SECONDS;

  private final World world;
  private final List<Member> daemons = new ArrayList<>();
  private final List<SimMachine> deaths = new ArrayList<>();
  private SimMachine onlyVictim;
  private int faults;

  MirrorWatch(World world) {
    this.world = world;
  }

  void started(Member member) {
    member.process.onDeath(
        () -> {
          if (!member.hasLeft() || daemons.contains(member)) {
            deaths.add(member.process.machine);
          }
        });
    if (member.part == Part.MASTER || member.part == Part.WORKER) {
      daemons.add(member);
    }
  }

  /** Null if mirrors promise nothing about the fault. */
  void struck(SimMachine machine) {
    onlyVictim = ++faults == 1 ? machine : null;
    if (onlyVictim != null && deaths.isEmpty()) {
      world.count(machine, "mirrored machine struck", "");
    }
  }

  void landed(JournalEntry entry) {
    if (entry.getKind() == JournalEntry.Kind.CLAIM
        && entry.getMirrorsCount() > 0
        && entry.getWritersCount() > 0) {
      world.count("journal", "takeover with a mirror", "");
    }
  }

  void checkDeserved(Loss loss) {
    world.check(
        onlyVictim == null
            || loss.getCause() == Loss.Cause.CLEARED
            || deaths.stream().anyMatch(machine -> machine != onlyVictim),
        () -> "Only " + onlyVictim + " failed, and it is mirrored, yet " + LossText.what(loss));
  }
}
