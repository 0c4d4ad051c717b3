package io.packfs.store;

import io.packfs.metrics.Request;
import io.packfs.metrics.RequestCounts;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/** Counts each request before it is sent, so that failed ones count too. */
public final class CountingStore implements ObjectStore {
  private final ObjectStore store;
  private final RequestCounts counts;

  public CountingStore(ObjectStore store, RequestCounts counts) {
    this.store = store;
    this.counts = counts;
  }

  @Override
  public void put(String key, Content content) throws IOException {
    counts.record(Request.PUT, key);
    try {
      store.put(key, content);
    } catch (IOException e) {
      counts.recordFailedPut();
      throw e;
    }
    counts.recordWritten(content.length());
  }

  @Override
  public boolean putIfAbsent(String key, Content content) throws IOException {
    counts.record(Request.PUT, key);
    try {
      boolean stored = store.putIfAbsent(key, content);
      counts.recordWritten(stored ? content.length() : 0);
      return stored;
    } catch (IOException e) {
      counts.recordFailedPut();
      throw e;
    }
  }

  @Override
  public byte[] get(String key, long offset, int length) throws IOException {
    return get(key, offset, length, Ranges.NO_SPARE);
  }

  @Override
  public byte[] get(String key, long offset, int length, byte[] spare) throws IOException {
    counts.record(Request.GET, key);
    byte[] bytes = store.get(key, offset, length, spare);
    counts.recordRead(bytes.length);
    return bytes;
  }

  @Override
  public List<StoredObject> list(String prefix, String after) throws IOException {
    counts.record(Request.LIST, prefix);
    return store.list(prefix, after);
  }

  @Override
  public void delete(String key) throws IOException {
    counts.record(Request.DELETE, key);
    store.delete(key);
  }

  @Override
  public Optional<StoredObject> stat(String key) throws IOException {
    counts.record(Request.STAT, key);
    return store.stat(key);
  }

  @Override
  public void close() throws IOException {
    store.close();
  }

  @Override
  public String toString() {
    return store.toString();
  }
}
