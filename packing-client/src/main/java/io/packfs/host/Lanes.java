package io.packfs.host;

import io.packfs.protocol.RequestId;
import java.util.ArrayDeque;
import java.util.Deque;

/** Gives out request ids. There are as many lanes as there were ever calls at once. */
final class Lanes {
  private final Deque<Integer> free = new ArrayDeque<>();
  private int count;
  private long sequence;

  synchronized RequestId take() {
    int lane = free.isEmpty() ? count++ : free.pop();
    return RequestId.newBuilder().setLane(lane).setSequence(++sequence).build();
  }

  synchronized boolean wereUsed() {
    return count > 0;
  }

  synchronized void giveBack(RequestId id) {
    free.push(id.getLane());
  }
}
