package io.packfs.simulation;

import static io.packfs.simulation.Chance.SECONDS;

import io.packfs.format.JournalEntry;
import io.packfs.format.NamedWriter;
import io.packfs.protocol.Loss;
import io.packfs.protocol.LossText;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Whose changes the volume has declared lost. Promise 3: never those of a sound process. */
final class LossWatch {
  record Declared(Loss loss, Set<Member> members, long nanos) {}

  /** How long after a fault a process may still miss a takeover because of it. */
  private static final long AFTERMATH_NANOS = 100 * SECONDS;

  final List<Declared> all = new ArrayList<>();

  final MirrorWatch mirrors;
  private final World world;
  private final Map<String, Member> byName = new HashMap<>();
  private final Map<Long, Member> byClient = new HashMap<>();
  private final Map<Member, Long> hostedUntil = new HashMap<>();
  private final Map<SimMachine, Long> troubledUntil = new HashMap<>();
  private long allTroubledUntil = -1;
  private long latestMark;
  private Member host;
  private Member lastHost;

  LossWatch(World world) {
    this.world = world;
    this.mirrors = new MirrorWatch(world);
  }

  void started(Member member) {
    byName.put(member.process.name, member);
    mirrors.started(member);
  }

  /** A null machine stands for the network or the store. */
  void trouble(SimMachine machine, long nanos) {
    long end = world.scheduler.nowNanos() + nanos + AFTERMATH_NANOS;
    if (machine == null) {
      allTroubledUntil = Math.max(allTroubledUntil, end);
    } else {
      troubledUntil.merge(machine, end, Math::max);
    }
  }

  /** Returns the losses that are new with this entry. */
  List<Declared> landed(JournalEntry entry, List<Loss> open) {
    Member holder = byName.get(entry.getHolder().getHost());
    mirrors.landed(entry);
    if (entry.getKind() == JournalEntry.Kind.CLAIM) {
      lastHost = host;
      host = holder;
      hostedUntil.put(lastHost, world.scheduler.nowNanos());
    }
    for (NamedWriter named : entry.getWritersList()) {
      byClient.put(named.getWriter().getClient(), byName.get(named.getWriter().getHost()));
    }
    List<Declared> fresh = new ArrayList<>();
    for (Loss loss : open) {
      if (loss.getMark() > latestMark) {
        latestMark = loss.getMark();
        Set<Member> members =
            loss.getClientsList().stream().map(byClient::get).collect(Collectors.toSet());
        fresh.add(new Declared(loss, members, world.scheduler.nowNanos()));
        world.count("journal", "loss: " + loss.getCause(), LossText.what(loss));
      }
    }
    fresh.forEach(each -> checkDeserved(each, fresh));
    fresh.forEach(each -> mirrors.checkDeserved(each.loss));
    all.addAll(fresh);
    return fresh;
  }

  private void checkDeserved(Declared declared, List<Declared> together) {
    // A change that follows another client's cannot be replayed without it. The host's is no
    // excuse, since the change waits for that.
    boolean mayHaveFollowedOne =
        declared.loss.getCause() == Loss.Cause.TAKEOVER
            && together.stream()
                .flatMap(each -> each.members.stream())
                .anyMatch(other -> other != null && !isSound(other) && other != lastHost);
    for (Member member : declared.members) {
      world.check(
          member == null
              || !isSound(member)
              || (hostedLately(member) && declared.loss.getCause() != Loss.Cause.CLEARED)
              || mayHaveFollowedOne,
          () -> "Promise 3: " + member + " lives, yet " + LossText.what(declared.loss));
    }
  }

  /** A host keeps no copy of its own changes. */
  private boolean hostedLately(Member member) {
    Long until = hostedUntil.get(member);
    return member == host
        || (until != null && world.scheduler.nowNanos() < until + AFTERMATH_NANOS);
  }

  private boolean isSound(Member member) {
    long troubleEnd =
        Math.max(allTroubledUntil, troubledUntil.getOrDefault(member.process.machine, -1L));
    return member.takesCalls() && world.scheduler.nowNanos() > troubleEnd;
  }

  boolean anyOf(Loss.Cause cause) {
    return all.stream().anyMatch(declared -> declared.loss.getCause() == cause);
  }
}
