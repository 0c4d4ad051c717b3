package io.packfs.testkit;

import io.packfs.error.PackException;
import io.packfs.error.PackException.Kind;
import io.packfs.store.Content;
import io.packfs.store.ObjectStore;
import io.packfs.store.StoredObject;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * One process's link to a store. It records requests, and can fail or hold puts, or lose their
 * replies. Once it is closed nothing more gets through, as after a kill.
 */
public final class FaultyStore implements ObjectStore {
  public static final String OUTAGE = "the test cut the link";

  private final ObjectStore store;
  private final List<String> puts = new ArrayList<>();
  private final List<String> gets = new ArrayList<>();
  private final List<String> held = new ArrayList<>();
  private Predicate<String> failing = key -> false;
  private Predicate<String> holding = key -> false;
  private Predicate<String> losingReply = key -> false;
  private boolean ignoresConditions;
  private boolean closed;
  private int failures;
  private String deniedKey = "";
  private boolean deniesPuts;

  public FaultyStore(ObjectStore store) {
    this.store = store;
  }

  public synchronized void failPuts(String prefix) {
    failing = key -> key.startsWith(prefix);
  }

  public synchronized void deny(String key) {
    deniedKey = key;
  }

  public synchronized void denyPuts() {
    deniesPuts = true;
  }

  public synchronized void holdPuts(String prefix) {
    holding = key -> key.startsWith(prefix);
  }

  public synchronized void letThrough(String heldKey) {
    holding = holding.and(key -> !key.equals(heldKey));
    notifyAll();
  }

  /** The next such put takes effect, and then throws. */
  public synchronized void loseNextReply(String prefix) {
    losingReply = key -> key.startsWith(prefix);
  }

  /** Makes put-if-absent overwrite, as some servers do. */
  public synchronized void ignoreConditions() {
    ignoresConditions = true;
  }

  /** Stops failing and holding puts. */
  public synchronized void heal() {
    failing = key -> false;
    holding = key -> false;
    notifyAll();
  }

  public synchronized int failedPuts() {
    return failures;
  }

  /** The keys of the puts that wait, oldest first. */
  public synchronized List<String> held() {
    return List.copyOf(held);
  }

  /** The keys of the puts that reached the store. */
  public synchronized List<String> puts(String prefix) {
    return puts.stream().filter(key -> key.startsWith(prefix)).toList();
  }

  public synchronized List<String> gets(String prefix) {
    return gets.stream().filter(key -> key.startsWith(prefix)).toList();
  }

  @Override
  public synchronized void put(String key, Content content) throws IOException {
    admit(key);
    store.put(key, content);
    reply(key);
  }

  @Override
  public synchronized boolean putIfAbsent(String key, Content content) throws IOException {
    if (ignoresConditions) {
      put(key, content);
      return true;
    }
    admit(key);
    boolean written = store.putIfAbsent(key, content);
    reply(key);
    return written;
  }

  @Override
  public synchronized byte[] get(String key, long offset, int length) throws IOException {
    if (key.equals(deniedKey)) {
      throw new PackException(Kind.ACCESS_DENIED, "the test denies " + key);
    }
    checkOpen();
    gets.add(key);
    return store.get(key, offset, length);
  }

  @Override
  public synchronized List<StoredObject> list(String prefix, String after) throws IOException {
    checkOpen();
    return store.list(prefix, after);
  }

  @Override
  public synchronized void delete(String key) throws IOException {
    if (key.equals(deniedKey)) {
      throw new PackException(Kind.ACCESS_DENIED, "the test denies " + key);
    }
    checkOpen();
    store.delete(key);
  }

  @Override
  public synchronized Optional<StoredObject> stat(String key) throws IOException {
    checkOpen();
    return store.stat(key);
  }

  @Override
  public synchronized void close() {
    closed = true;
    notifyAll();
  }

  @Override
  public String toString() {
    return store.toString();
  }

  private void admit(String key) throws IOException {
    if (deniesPuts) {
      throw new PackException(Kind.ACCESS_DENIED, "the test denies " + key);
    }
    held.add(key);
    try {
      while (!closed && holding.test(key)) {
        wait();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("Interrupted while held: " + key);
    } finally {
      held.remove(key);
    }
    checkOpen();
    if (failing.test(key)) {
      failures++;
      throw new PackException(Kind.UNAVAILABLE, "Cannot put " + key + ": " + OUTAGE);
    }
  }

  private void reply(String key) throws PackException {
    puts.add(key);
    if (losingReply.test(key)) {
      losingReply = any -> false;
      throw new PackException(Kind.UNAVAILABLE, "No reply to the put of " + key);
    }
  }

  private void checkOpen() throws PackException {
    if (closed) {
      throw new PackException(Kind.CLOSED, "The store is closed");
    }
  }
}
