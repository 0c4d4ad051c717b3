package io.packfs.master.placement;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import com.google.common.collect.Sets;
import com.google.common.hash.Hashing;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class PlacementTest {
  private static final int CHANGES = 4;

  @Test
  void anotherRackOutranksCapacityWhichOutranksEvenLoad() {
    Site primary = new Site(0, "/a/0", 0, true);
    Site neighbour = new Site(1, "/a/0", 100, false);
    Site large = new Site(2, "/a/1", 100, false);
    Site small = new Site(3, "/a/2", 1, false);
    Site far = new Site(4, "/b/0", 1, false);
    Site second = new Site(5, "/a/3", 0, true);

    assertThat(Placement.of(List.of(primary, neighbour), 2, Map.of()).get(0L)).isEmpty();
    assertThat(Placement.of(List.of(primary, large, far), 2, Map.of()).get(0L)).containsOnly(4L);
    assertThat(Placement.of(List.of(primary, second, small, large), 2, Map.of()).values())
        .containsOnly(List.of(2L));
  }

  @Test
  void onSmallClustersItFindsTheBestScoresThatBruteForceDoes() {
    Random random = new Random(1);
    int clusters = 600;
    int withFewestChanges = 0;
    for (int i = 0; i < clusters; i++) {
      int copies = 2 + random.nextInt(2);
      List<Site> sites = new ArrayList<>();
      for (int id = 2 + random.nextInt(copies == 2 ? 5 : 4); id > 0; id--) {
        String location = "/" + random.nextInt(3) + "/" + random.nextInt(2);
        sites.add(new Site(id, location, List.of(0, 1, 1, 2, 3).get(random.nextInt(5)), id < 6));
      }
      List<Site> earlier = new ArrayList<>(sites);
      earlier.remove(random.nextInt(sites.size()));
      boolean joins = random.nextBoolean();
      Map<Long, List<Long>> present = Placement.of(joins ? earlier : sites, copies, Map.of());
      List<Site> now = joins ? sites : earlier;

      Map<Long, List<Long>> placed = Placement.of(now, copies, present);

      long[] scores = scores(now, placed, present);
      long[] best = bestScores(now, copies, present);
      assertThat(Arrays.copyOf(scores, CHANGES)).isEqualTo(Arrays.copyOf(best, CHANGES));
      assertThat(scores[CHANGES]).isLessThanOrEqualTo(best[CHANGES] + 2);
      assertThat(Placement.of(now, copies, placed)).isEqualTo(placed);
      withFewestChanges += scores[CHANGES] == best[CHANGES] ? 1 : 0;
    }
    System.out.println(withFewestChanges + " of " + clusters + " have the fewest changes too");
    assertThat(withFewestChanges).isGreaterThan(clusters * 95 / 100);
  }

  @Test
  void onAThousandWorkersItIsEvenAndMovesAboutAsLittleAsRendezvousHashing() {
    List<Site> all = LongStream.range(0, 1000).mapToObj(id -> worker(id, 1)).toList();
    Map<Long, List<Long>> placed = Placement.of(all, 2, Map.of());
    Map<Long, List<Long>> hashed = rendezvous(all);
    assertThat(loads(all, placed).getMax()).isOne();
    assertThat(loads(all, hashed).getMax()).isGreaterThan(3);

    LongSummaryStatistics moves = new LongSummaryStatistics();
    LongSummaryStatistics hashedMoves = new LongSummaryStatistics();
    for (int gone = 0; gone < all.size(); gone += 50) {
      List<Site> fewer = new ArrayList<>(all);
      fewer.remove(gone);
      Map<Long, List<Long>> afterLeaving = Placement.of(fewer, 2, placed);
      Map<Long, List<Long>> afterJoining = Placement.of(all, 2, afterLeaving);
      Map<Long, List<Long>> hashedFewer = rendezvous(fewer);
      assertThat(loads(fewer, afterLeaving).getMax()).isOne();
      assertThat(loads(all, afterJoining).getMax()).isOne();
      moves.accept(changes(afterLeaving, placed));
      moves.accept(changes(afterJoining, afterLeaving));
      hashedMoves.accept(changes(hashedFewer, hashed));
      hashedMoves.accept(changes(hashed, hashedFewer));
    }
    System.out.println(
        "Moves: " + moves + ". By hashing: " + hashedMoves + ", " + loads(all, hashed));
    assertThat(moves.getMax()).isLessThanOrEqualTo(2).isLessThan(hashedMoves.getMax());
  }

  @Test
  void loadFollowsCapacityOnAThousandWorkers() {
    List<Site> all =
        LongStream.range(0, 1000).mapToObj(id -> worker(id, id < 500 ? 1 : 3)).toList();

    Map<Long, List<Long>> placed = Placement.of(all, 5, Map.of());

    assertThat(loads(all.subList(0, 500), placed)).returns(2L, LongSummaryStatistics::getMax);
    assertThat(loads(all.subList(500, 1000), placed)).returns(6L, LongSummaryStatistics::getMax);
  }

  private static Site worker(long id, long capacity) {
    return new Site(id, "/rack" + id % 25 + "/" + id, capacity, true);
  }

  /** The highest hash in another rack. */
  private static Map<Long, List<Long>> rendezvous(List<Site> sites) {
    Map<Long, List<Long>> placed = new HashMap<>();
    for (Site primary : sites) {
      long best = Long.MIN_VALUE;
      for (Site site : sites) {
        long hash = Hashing.murmur3_32_fixed().hashLong(primary.id << 32 | site.id).asInt();
        if (hash > best && !site.rack.equals(primary.rack)) {
          best = hash;
          placed.put(primary.id, List.of(site.id));
        }
      }
    }
    return placed;
  }

  private static long[] bestScores(List<Site> sites, int copies, Map<Long, List<Long>> present) {
    Set<Long> holders = new LinkedHashSet<>();
    sites.stream().filter(site -> site.capacity > 0).forEach(site -> holders.add(site.id));
    List<Site> primaries = sites.stream().filter(site -> site.primary).toList();
    List<List<Set<Long>>> choices = new ArrayList<>();
    for (Site primary : primaries) {
      List<Set<Long>> sets = new ArrayList<>(Sets.powerSet(holders));
      sets.removeIf(set -> set.size() >= copies || set.contains(primary.id));
      // Others lose on the first score.
      Function<Set<Long>, Integer> machines =
          set -> distinct(sites, primary, List.copyOf(set), each -> each.machine);
      int most = sets.stream().map(machines).reduce(0, Math::max);
      sets.removeIf(set -> machines.apply(set) < most);
      choices.add(sets);
    }
    return Lists.cartesianProduct(choices).stream()
        .map(
            choice -> {
              Map<Long, List<Long>> placed = new HashMap<>();
              for (int i = 0; i < choice.size(); i++) {
                placed.put(primaries.get(i).id, List.copyOf(choice.get(i)));
              }
              return scores(sites, placed, present);
            })
        .min((Comparator<long[]>) Arrays::compare)
        .orElseThrow();
  }

  /** Lower is better. */
  private static long[] scores(
      List<Site> sites, Map<Long, List<Long>> placed, Map<Long, List<Long>> present) {
    long[] scores = new long[CHANGES + 1];
    for (Site site : sites) {
      if (site.primary) {
        scores[0] -= distinct(sites, site, placed.get(site.id), each -> each.machine);
        scores[1] -= distinct(sites, site, placed.get(site.id), each -> each.rack);
      }
      long load = loads(List.of(site), placed).getSum();
      scores[2] += load == 0 ? 0 : load * load * 6 / site.capacity;
      scores[3] += load * load;
    }
    scores[CHANGES] = changes(placed, present);
    return scores;
  }

  private static int distinct(
      List<Site> sites, Site primary, List<Long> mirrors, Function<Site, String> domain) {
    return Stream.concat(
            Stream.of(primary), sites.stream().filter(site -> mirrors.contains(site.id)))
        .map(domain)
        .collect(Collectors.toSet())
        .size();
  }

  private static LongSummaryStatistics loads(List<Site> sites, Map<Long, List<Long>> placed) {
    Map<Long, Long> loads = new HashMap<>();
    placed.values().forEach(mirrors -> mirrors.forEach(id -> loads.merge(id, 1L, Long::sum)));
    return sites.stream().mapToLong(site -> loads.getOrDefault(site.id, 0L)).summaryStatistics();
  }

  /** The copies that are new, a joining primary's own included. */
  private static long changes(Map<Long, List<Long>> after, Map<Long, List<Long>> before) {
    long changes = 0;
    for (Map.Entry<Long, List<Long>> primary : after.entrySet()) {
      List<Long> old = before.getOrDefault(primary.getKey(), List.of());
      changes += primary.getValue().stream().filter(id -> !old.contains(id)).count();
    }
    return changes;
  }
}
