package io.packfs.store;

import io.packfs.config.Keys;
import io.packfs.config.Settings;
import io.packfs.env.Environment;
import io.packfs.error.Failures.Action;
import io.packfs.error.LastFailure;
import io.packfs.error.PackException;
import io.packfs.error.PackException.Kind;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Opens stores, and goes through their listings. */
public final class Stores {
  /** Where a store in a file system keeps its unfinished files. No key starts with it. */
  public static final String DRAFTS = ".packfs-tmp";

  /** Any other is a Hadoop file system's. */
  public static final Set<String> OWN_SCHEMES = Set.of("file", "s3", "gs", "wasb", "wasbs");

  /** Opens a back end that needs Hadoop, and so lives above this module. Settings carry it. */
  public interface Opener {
    /** A store that neither retries nor counts. Opening it creates nothing. */
    ObjectStore open(Settings settings, Environment env) throws IOException;
  }

  /** Whose access to a store settings use, where that is not simply the process's. */
  public interface User {
    String name();
  }

  private Stores() {}

  /** The volume's store, which retries and counts every attempt. Opening sends no request. */
  public static ObjectStore open(
      Settings settings, Environment env, RequestCounts counts, LastFailure lastFailure)
      throws IOException {
    return guard(backEnd(settings, env), settings, env, counts, lastFailure);
  }

  /** For a look or a tool, whose requests nobody counts. */
  public static ObjectStore open(Settings settings) throws IOException {
    return open(settings, Environment.system(), new RequestCounts(), new LastFailure());
  }

  /** Puts retries and counting over a back end. */
  public static ObjectStore guard(
      ObjectStore backEnd,
      Settings settings,
      Environment env,
      RequestCounts counts,
      LastFailure lastFailure) {
    return new RetryingStore(
        new CountingStore(backEnd, counts), settings.get(Keys.TIMEOUT), env, lastFailure);
  }

  private static ObjectStore backEnd(Settings settings, Environment env) throws IOException {
    switch (settings.store().getScheme()) {
      case "file":
        return new DirectoryStore(Path.of(settings.store()), env);
      case "s3":
        return S3Store.open(settings);
      case "gs":
      case "wasb":
      case "wasbs":
        return ServiceLoader.load(StorePlugin.class, Stores.class.getClassLoader())
            .findFirst()
            .orElseThrow(() -> needsPlugin(settings))
            .open(settings);
      default:
        return settings
            .attachment(Opener.class)
            .orElseThrow(() -> needsHadoop(settings))
            .open(settings, env);
    }
  }

  private static PackException needsPlugin(Settings settings) {
    return Kind.MISCONFIGURED.failure(
        "The store %s needs packfs-clouds.jar. Put it beside packfs.jar, or for the command, in"
            + " lib/third-party.",
        settings.store());
  }

  private static PackException needsHadoop(Settings settings) {
    return Kind.MISCONFIGURED.failure(
        "The store %s needs Hadoop's client, which PackFS does not use in this process. Set"
            + " fs.pack.store to file:///dir or s3://bucket/prefix.",
        settings.store());
  }

  /** Whether it has keys, and no directories. */
  public static boolean isInBucket(URI store) {
    return OWN_SCHEMES.contains(store.getScheme()) && !store.getScheme().equals("file");
  }

  /** Whether it is one of the many servers that speak S3, whose promises must be tried. */
  public static boolean isLikeS3(Settings settings) {
    return settings.store().getScheme().equals("s3") && !new S3Address(settings).isAws();
  }

  /** Tells a store from its copies. Its other names give the same, if this machine can tell. */
  public static String location(Settings settings) throws IOException {
    URI store = settings.store();
    switch (store.getScheme()) {
      case "file":
        return new File(store).getCanonicalPath();
      case "s3":
        // On AWS, a bucket's name is unique whatever the endpoint.
        Optional<URI> server =
            new S3Address(settings)
                .endpoint()
                .filter(uri -> !uri.getHost().endsWith(".amazonaws.com"));
        return store + server.map(uri -> " at " + uri.getAuthority()).orElse("");
      default:
        return store.toString();
    }
  }

  /** A store in a directory, which neither retries nor counts. */
  public static ObjectStore directory(Path root) {
    return new DirectoryStore(root, Environment.system());
  }

  /** Null if the object is missing, or ends before the range does. */
  public static byte @Nullable [] getIfThere(ObjectStore store, String key, long offset, int length)
      throws IOException {
    try {
      return store.get(key, offset, length);
    } catch (PackException e) {
      if (e.kind() == Kind.NOT_FOUND || e.kind() == Kind.DAMAGED) {
        return null;
      }
      throw e;
    }
  }

  /** All pages of {@link ObjectStore#list}. */
  public static List<StoredObject> listAll(ObjectStore store, String prefix, String after)
      throws IOException {
    List<StoredObject> all = new ArrayList<>();
    forEachWhile(store, prefix, after, key -> true, all::add);
    return all;
  }

  /** Holds one page at a time, and ends at the first key that is not {@code wanted}. */
  public static void forEachWhile(
      ObjectStore store,
      String prefix,
      String after,
      Predicate<String> wanted,
      Action<StoredObject> action)
      throws IOException {
    String last = after;
    List<StoredObject> page;
    do {
      page = store.list(prefix, last);
      for (StoredObject object : page) {
        if (!wanted.test(object.key)) {
          return;
        }
        action.apply(object);
        last = object.key;
      }
    } while (page.size() >= ObjectStore.LIST_PAGE);
  }
}
