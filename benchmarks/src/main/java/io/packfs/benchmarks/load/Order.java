package io.packfs.benchmarks.load;

import java.io.IOException;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongUnaryOperator;

/** Hands out a job's file numbers, each once, to any thread. */
interface Order {
  long END = -1;

  long next() throws IOException;

  static Order ascending(long first, long files) {
    return counting(files, index -> first + index);
  }

  static Order shuffled(long first, long files) {
    int[] deck = new int[Math.toIntExact(files)];
    SplittableRandom random = new SplittableRandom(1);
    for (int i = 0; i < deck.length; i++) {
      int other = random.nextInt(i + 1);
      deck[i] = deck[other];
      deck[other] = i;
    }
    return counting(files, index -> first + deck[(int) index]);
  }

  private static Order counting(long files, LongUnaryOperator number) {
    AtomicLong taken = new AtomicLong();
    return () -> {
      long index = taken.getAndIncrement();
      return index < files ? number.applyAsLong(index) : END;
    };
  }
}
