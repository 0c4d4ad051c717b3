package io.packfs.node;

import static java.util.Objects.requireNonNull;

import io.packfs.client.BlobCache;
import io.packfs.client.Membership;
import io.packfs.client.Volume;
import io.packfs.client.WriteMemory;
import io.packfs.config.Keys;
import io.packfs.config.Setting;
import io.packfs.config.Settings;
import io.packfs.env.BackgroundTask;
import io.packfs.env.Environment;
import io.packfs.error.Failures;
import io.packfs.error.PackException;
import io.packfs.error.PackException.Kind;
import io.packfs.format.VolumeContext;
import io.packfs.format.VolumeObject;
import io.packfs.rpc.Transport;
import io.packfs.store.ObjectStore;
import io.packfs.store.Stores;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The volumes that this JVM has open. Clients with the same store, user of it and state directory
 * share one membership, which runs with the first one's settings; only durability is each client's
 * own.
 */
public final class Volumes {
  private static final Environment ENV = Environment.system();
  private static final WriteMemory WRITE_MEMORY =
      new WriteMemory(Math.min(1L << 30, Runtime.getRuntime().maxMemory() / 4), ENV);
  private static final Map<List<Object>, Shared> OPENED = new ConcurrentHashMap<>();

  /**
   * A release and a claim cost an entry each, but a process that is killed while it lingers has not
   * released. So only one that plainly opens the volume over and over lingers.
   */
  private static final int REOPENINGS_BEFORE_LINGERING = 5;

  /** A client must not reach the store with another's credentials. */
  private static final List<Setting<?>> IDENTITY =
      List.of(
          Keys.S3_ACCESS_KEY,
          Keys.S3_SECRET_KEY,
          Keys.S3_SESSION_TOKEN,
          Keys.S3_PROVIDERS,
          Keys.S3_ROLE_ARN,
          Keys.S3_ROLE_EXTERNAL_ID,
          Keys.S3_ROLE_SESSION_NAME,
          Keys.S3_ROLE_POLICY,
          Keys.S3_ROLE_PROVIDERS,
          Keys.S3_STS_ENDPOINT,
          Keys.AZURE_CONNECTION_STRING);

  private static @Nullable BlobCache cache;
  private static volatile boolean shutDown;
  private static boolean hasHook;

  /** Who uses a volume. */
  enum Use {
    /** Code that closes its client, and may then end the JVM with no {@link #shutdown}. */
    PLAIN,
    /** Code that may open a client for each file, in a JVM whose exit runs {@link #shutdown}. */
    REPEATED,
    MOUNT,
    PACKING_MOUNT
  }

  /** One volume, while it is open. Its lock makes concurrent first clients wait for one start. */
  static final class Shared {
    private @Nullable OpenVolume current;
    private int promptReopenings;

    /**
     * Returns null if the store is left empty.
     *
     * @param late whether the caller's jobs may have begun before the volume did
     */
    synchronized @Nullable Membership connect(
        Settings settings, Use use, boolean makeVolume, boolean late) throws IOException {
      if (current != null && !shutDown) {
        current.refresh(settings);
      }
      while (true) {
        if (shutDown) {
          throw Kind.CLOSED.failure(
              "Cannot open %s: the JVM or the application is shutting down", settings.store());
        }
        Membership client = current == null ? null : current.newMembership(settings);
        if (current != null && client != null) {
          if (late || use == Use.MOUNT || use == Use.PACKING_MOUNT) {
            // Its jobs may be older than this, so commits fail over any loss that is not accepted.
            current.session.joinedAt(0);
          }
          return client;
        }
        promptReopenings = current != null && current.wasJustVacated() ? promptReopenings + 1 : 0;
        Optional<VolumeContext> opened = Opening.open(settings, makeVolume);
        if (opened.isEmpty()) {
          return null;
        }
        current = join(opened.get(), cache(settings), use == Use.PACKING_MOUNT);
        if (use == Use.REPEATED && promptReopenings >= REOPENINGS_BEFORE_LINGERING) {
          current.linger();
        }
      }
    }

    /** Returns whether it was ever opened. */
    synchronized boolean end() throws IOException {
      if (current != null) {
        current.end();
      }
      return current != null;
    }
  }

  private Volumes() {}

  /** A new client of the volume, which is created if its store is empty. */
  public static Volume connect(Settings settings) throws IOException {
    return new Volume(requireNonNull(shared(settings).connect(settings, Use.PLAIN, true, false)));
  }

  /**
   * A new client, whose first write creates the volume.
   *
   * @param shutdownFollows whether {@link #shutdown} will run when the JVM exits
   */
  public static Volume connectLazily(Settings settings, boolean shutdownFollows)
      throws IOException {
    Use use = shutdownFollows && !settings.get(Keys.READ_ONLY) ? Use.REPEATED : Use.PLAIN;
    return new Volume(LazyMembership.open(shared(settings), settings, use));
  }

  private static Shared shared(Settings settings) {
    List<Object> key =
        List.of(
            settings.store(),
            settings.find(Keys.S3_ENDPOINT),
            IDENTITY.stream().map(settings::find).collect(Collectors.toList()),
            settings.get(Keys.STATE_DIR),
            settings.attachment(Stores.User.class).map(Stores.User::name),
            settings.get(Keys.READ_ONLY));
    return OPENED.computeIfAbsent(key, unused -> new Shared());
  }

  /**
   * A client for a server, which keeps it until {@link #shutdown}. It shares a membership only with
   * mounts whose settings are all the same, so that new ones take effect without a restart.
   *
   * @param packs whether this process packs its own writes, and leaves hosting to others
   */
  public static Volume mount(Settings settings, boolean packs) throws IOException {
    List<Object> key = new ArrayList<>(List.of(packs));
    Keys.all().forEach(setting -> key.add(settings.find(setting).map(String::valueOf)));
    Shared volume = OPENED.computeIfAbsent(key, unused -> new Shared());
    return new Volume(LazyMembership.open(volume, settings, packs ? Use.PACKING_MOUNT : Use.MOUNT));
  }

  /**
   * A client that shares nothing with this JVM's others, so that its cache starts cold and its
   * requests are its own. {@link #shutdown} does not end it.
   */
  public static Volume connectApart(Settings settings) throws IOException {
    return join(Opening.open(settings), newCache(settings), false).newVolume();
  }

  /** As {@link #connect}, but an empty store is an error: it may be a mistyped one. */
  public static Volume connectToExisting(Settings settings) throws IOException {
    try (ObjectStore store = Stores.open(settings)) {
      VolumeObject.open(store);
    }
    return connect(settings);
  }

  /** For a process that has no shutdown hooks of Hadoop's. */
  public static synchronized void shutDownAtExit() throws PackException {
    if (!hasHook) {
      try {
        ENV.atExit("packfs-exit", Volumes::shutDownAndTell);
      } catch (IllegalStateException e) {
        throw new PackException(Kind.CLOSED, "Cannot open a volume: the JVM is shutting down", e);
      }
      hasHook = true;
    }
  }

  private static void shutDownAndTell() {
    try {
      shutdown();
    } catch (IOException e) {
      // Logging may have shut down by now.
      System.err.println("packfs: " + e.getMessage());
    }
  }

  /** Puts everything in the bucket and releases every volume. Later calls fail at once. */
  public static void shutdown() throws IOException {
    shutDown = true;
    // At once, so that a volume whose store is down cannot use up the others' time.
    List<BackgroundTask<Boolean>> endings = new ArrayList<>();
    for (Shared volume : OPENED.values()) {
      endings.add(BackgroundTask.start(ENV, "packfs-shutdown", volume::end));
    }
    Failures.attemptAll(endings, BackgroundTask::await);
  }

  private static OpenVolume join(VolumeContext volume, BlobCache blobs, boolean packs)
      throws IOException {
    return new OpenVolume(volume, Transport.netty(), blobs, WRITE_MEMORY, packs);
  }

  private static synchronized BlobCache cache(Settings settings) {
    if (cache == null) {
      cache = newCache(settings);
    }
    return cache;
  }

  private static BlobCache newCache(Settings settings) {
    long usual = BlobCache.defaultCapacity(Runtime.getRuntime().maxMemory());
    return new BlobCache(settings.find(Keys.CACHE_SIZE).orElse(usual), ENV);
  }
}
