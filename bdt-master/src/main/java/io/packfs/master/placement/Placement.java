package io.packfs.master.placement;

import static java.util.Objects.requireNonNull;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Chooses mirrors as Derrick, HYDRAstor's balancer, places data: it starts from the present
 * arrangement, and moves copies while that improves a list of scores. An earlier score outranks all
 * later ones.
 *
 * <ol>
 *   <li>The most machines for each primary's copies.
 *   <li>The most racks.
 *   <li>Load in proportion to capacity: the least sum of load² / capacity.
 *   <li>Even load: the least sum of load².
 *   <li>Few changes.
 * </ol>
 */
public final class Placement {
  private static final class Node {
    final Site site;
    final List<Node> mirrors = new ArrayList<>();
    final List<Node> primaries = new ArrayList<>();

    /** In a search, the move that would bring it one more copy. */
    @Nullable Move reachedBy;

    Node(Site site) {
      this.site = site;
    }
  }

  private static final class Move {
    final Node primary;
    final Node from;

    Move(Node primary, Node from) {
      this.primary = primary;
      this.from = from;
    }
  }

  private final Map<Long, Node> nodes = new LinkedHashMap<>();
  private final List<Node> holders = new ArrayList<>();

  private Placement(List<Site> sites) {
    sites.forEach(site -> nodes.put(site.id, new Node(site)));
    nodes.values().stream().filter(node -> node.site.capacity > 0).forEach(holders::add);
  }

  /**
   * The mirrors of each primary, which has fewer than it should if machines are short.
   *
   * @param copies with the primary's own
   * @param present may name sites that have left
   */
  public static Map<Long, List<Long>> of(
      List<Site> sites, int copies, Map<Long, List<Long>> present) {
    Placement placement = new Placement(sites);
    List<Node> primaries = new ArrayList<>(placement.nodes.values());
    primaries.removeIf(node -> !node.site.primary);
    for (Node primary : primaries) {
      placement.keep(primary, present.getOrDefault(primary.site.id, List.of()), copies - 1);
    }
    for (Node primary : primaries) {
      placement.spread(primary, copies - 1);
    }
    placement.balance();
    Map<Long, List<Long>> placed = new LinkedHashMap<>();
    for (Node primary : primaries) {
      placed.put(
          primary.site.id,
          primary.mirrors.stream().map(node -> node.site.id).sorted().collect(Collectors.toList()));
    }
    return placed;
  }

  private void keep(Node primary, List<Long> present, int wanted) {
    for (long id : present) {
      Node mirror = nodes.get(id);
      if (mirror != null
          && mirror.site.capacity > 0
          && primary.mirrors.size() < wanted
          && distance(primary, mirror, null) > 0) {
        link(primary, mirror);
      }
    }
  }

  /** The first two scores, which no other primary's copies bear on. */
  private void spread(Node primary, int wanted) {
    for (int missing = wanted - primary.mirrors.size(); missing > 0; missing--) {
      Node best = farthest(primary, null);
      if (best != null) {
        link(primary, best);
      }
    }
    for (Node mirror : List.copyOf(primary.mirrors)) {
      Node best = distance(primary, mirror, mirror) == 2 ? null : farthest(primary, mirror);
      if (best != null && distance(primary, best, mirror) == 2) {
        unlink(primary, mirror);
        link(primary, best);
      }
    }
  }

  private @Nullable Node farthest(Node primary, @Nullable Node leaving) {
    Node best = null;
    int bestDistance = 1;
    for (Node holder : holders) {
      int distance = distance(primary, holder, leaving);
      if (distance > bestDistance
          || (distance == bestDistance && (best == null || compare(holder, 1, best, 1) < 0))) {
        best = holder;
        bestDistance = distance;
      }
    }
    return best;
  }

  /** 0 on a machine that has one of the primary's copies, 1 in such a rack, and otherwise 2. */
  private static int distance(Node primary, Node holder, @Nullable Node leaving) {
    int distance = distance(primary.site, holder.site);
    for (Node mirror : primary.mirrors) {
      if (!mirror.equals(leaving)) {
        distance = Math.min(distance, distance(mirror.site, holder.site));
      }
    }
    return distance;
  }

  private static int distance(Site one, Site other) {
    return one.machine.equals(other.machine) ? 0 : one.rack.equals(other.rack) ? 1 : 2;
  }

  /**
   * Compares what the last copy of each adds to the scores of load, once they have so many more.
   */
  private static int compare(Node one, int more, Node other, int otherMore) {
    long cost = 2L * (one.primaries.size() + more) - 1;
    long otherCost = 2L * (other.primaries.size() + otherMore) - 1;
    int inProportion =
        Double.compare((double) cost / one.site.capacity, (double) otherCost / other.site.capacity);
    return inProportion != 0 ? inProportion : Long.compare(cost, otherCost);
  }

  private void balance() {
    boolean moved;
    do {
      List<Node> heaviestFirst = new ArrayList<>(holders);
      heaviestFirst.removeIf(holder -> holder.primaries.isEmpty());
      heaviestFirst.sort((one, other) -> compare(other, 0, one, 0));
      // What a heavier holder has reached in vain is of no use to a lighter one.
      List<Node> unreached = new ArrayList<>(holders);
      unreached.sort((one, other) -> compare(one, 1, other, 1));
      moved = false;
      for (Node heavy : heaviestFirst) {
        moved = moved || (unreached.remove(heavy) && relieve(heavy, unreached));
      }
    } while (moved);
  }

  /**
   * Takes one copy off a holder. If no single move helps, the shortest chain of them may, where
   * each holder on the way passes a copy on.
   */
  private static boolean relieve(Node heavy, List<Node> lightestFirst) {
    Deque<Node> reached = new ArrayDeque<>(List.of(heavy));
    while (!reached.isEmpty()) {
      Node from = reached.remove();
      for (Iterator<Node> others = lightestFirst.iterator(); others.hasNext(); ) {
        Node to = others.next();
        to.reachedBy = moveBetween(from, to);
        if (to.reachedBy != null) {
          if (compare(to, 1, heavy, 0) < 0) {
            apply(heavy, to);
            return true;
          }
          others.remove();
          reached.add(to);
        }
      }
    }
    return false;
  }

  /** The newest copy first, since to move one that was just placed changes nothing more. */
  private static @Nullable Move moveBetween(Node from, Node to) {
    for (int i = from.primaries.size() - 1; i >= 0; i--) {
      Node primary = from.primaries.get(i);
      if (distance(primary, to, from) >= distance(primary, from, from)) {
        return new Move(primary, from);
      }
    }
    return null;
  }

  private static void apply(Node first, Node last) {
    for (Node to = last; !to.equals(first); ) {
      Move move = requireNonNull(to.reachedBy);
      unlink(move.primary, move.from);
      link(move.primary, to);
      to = move.from;
    }
  }

  private static void link(Node primary, Node mirror) {
    primary.mirrors.add(mirror);
    mirror.primaries.add(primary);
  }

  private static void unlink(Node primary, Node mirror) {
    primary.mirrors.remove(mirror);
    mirror.primaries.remove(primary);
  }
}
