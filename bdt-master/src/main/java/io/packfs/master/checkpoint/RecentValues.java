package io.packfs.master.checkpoint;

import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/** Keeps the most recently used values that fit in a number of bytes. Not thread-safe. */
final class RecentValues<K, V> {
  private final Map<K, V> values = new LinkedHashMap<>(64, 0.75f, true);
  private final long capacityBytes;
  private final ToIntFunction<V> size;
  private long bytes;

  RecentValues(long capacityBytes, ToIntFunction<V> size) {
    this.capacityBytes = capacityBytes;
    this.size = size;
  }

  @Nullable V get(K key) {
    return values.get(key);
  }

  /** Does not count as a use. */
  boolean has(K key) {
    return values.containsKey(key);
  }

  void remove(K key) {
    V old = values.remove(key);
    bytes -= old == null ? 0 : size.applyAsInt(old);
  }

  void put(K key, V value) {
    remove(key);
    values.put(key, value);
    bytes += size.applyAsInt(value);
    Iterator<V> oldestFirst = values.values().iterator();
    while (bytes > capacityBytes) {
      bytes -= size.applyAsInt(oldestFirst.next());
      oldestFirst.remove();
    }
  }
}
