package io.packfs.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.packfs.config.Keys;
import io.packfs.config.Settings;
import io.packfs.env.Environment;
import io.packfs.error.PackException;
import io.packfs.error.PackException.Kind;
import io.packfs.format.RaceProbe;
import io.packfs.format.VolumeIdentity;
import io.packfs.format.VolumeObject;
import io.packfs.store.Content;
import io.packfs.store.ObjectStore;
import io.packfs.store.S3Inspection;
import io.packfs.store.Stores;
import java.io.Closeable;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.util.functional.CallableRaisingIOE;

/** Tries each kind of request that a volume makes of its store. */
final class StoreChecks {
  private static final byte[] PROBE = "Left by packfs doctor. Safe to delete.\n".getBytes(UTF_8);
  private static final int LATENCY_SAMPLES = 5;
  private static final Duration SLOW = Duration.ofMillis(250);

  private static final String ABSENCE_DENIED =
      "S3 denies access to absent objects, unless s3:ListBucket covers them. Allow that with no"
          + " condition.";

  private final Settings settings;
  private final ObjectStore store;
  private final DoctorReport findings;
  private final String probe =
      VolumeObject.SCRATCH + "doctor-" + Long.toHexString(Environment.system().randomLong());
  private Optional<VolumeIdentity> volume = Optional.empty();
  private Optional<String> anyKey = Optional.empty();

  /** False if the store is out of reach, or is not there. A refusal is an answer. */
  private boolean answered = true;

  private boolean readable;

  private StoreChecks(Settings settings, ObjectStore store, DoctorReport findings) {
    this.settings = settings;
    this.store = store;
    this.findings = findings;
  }

  /** Returns the volume, if the store has one that can be read. */
  static Optional<VolumeIdentity> run(
      Settings settings, Configuration conf, DoctorReport findings) {
    try (S3Inspection bucket =
        settings.store().getScheme().equals("s3") ? new S3Inspection(settings) : null) {
      if (bucket != null && !BucketChecks.hasCredentials(bucket, findings)) {
        return Optional.empty();
      }
      StoreChecks checks;
      try (ObjectStore store = Stores.open(settings)) {
        checks = new StoreChecks(settings, store, findings);
        checks.read();
        if (checks.answered && !settings.get(Keys.READ_ONLY)) {
          try (Closeable cleaning =
              Stores.isInBucket(settings.store())
                  ? null
                  : new ProbeDirectories(settings.store(), conf)) {
            checks.write();
          }
        }
      }
      if (bucket != null && checks.answered) {
        BucketChecks.checkLifecycle(bucket, findings);
        BucketChecks.checkVersioning(bucket, findings);
      }
      return checks.volume;
    } catch (IOException e) {
      findings.fail("store", e);
      return Optional.empty();
    }
  }

  private void read() {
    boolean listed = attempt("list", "s3:ListBucket", this::list);
    if (answered) {
      readable = attempt("get", "s3:GetObject", this::get);
    }
    if (readable) {
      describeVolume(listed);
    }
    if (readable && listed) {
      timeRequests();
    }
  }

  private void write() {
    // Deleting nothing shows whether a probe could be removed, before there is one.
    try {
      store.delete(probe);
    } catch (IOException e) {
      writeNothingNew();
      fail("delete", "s3:DeleteObject", e);
      return;
    }
    if (attempt("put", "s3:PutObject", this::put)) {
      attempt("put_if_absent", "s3:PutObject", this::putAgain);
    }
    attempt("delete", "s3:DeleteObject", this::delete);
  }

  private String list() throws IOException {
    try {
      anyKey = VolumeObject.anyKeyIn(store);
      return "Allowed.";
    } catch (IOException e) {
      answered = PackException.is(e, Kind.ACCESS_DENIED);
      throw e;
    }
  }

  private String get() throws IOException {
    volume = VolumeObject.read(store);
    return "Allowed.";
  }

  private void describeVolume(boolean listed) {
    if (volume.isPresent()) {
      Instant created = Instant.ofEpochSecond(volume.get().getCreatedMillis() / 1000);
      findings.pass("volume", "Created at " + created + " by " + volume.get().getCreator() + ".");
    } else if (anyKey.isPresent()) {
      findings.fail(
          "volume",
          String.format(
              "The store holds other data (%s) and no volume. Set %s to an empty prefix.",
              anyKey.get(), settings.keyOf(Keys.STORE)));
    } else if (settings.get(Keys.READ_ONLY)) {
      findings.fail("volume", "There is none to read. Check " + settings.keyOf(Keys.STORE) + ".");
    } else if (listed) {
      findings.pass("volume", "None yet. The first write creates it.");
    }
  }

  /** Asks for an absent object, as a client does at the journal's end. */
  private void timeRequests() {
    List<Duration> times = new ArrayList<>();
    try {
      while (times.size() < LATENCY_SAMPLES) {
        long startNanos = System.nanoTime();
        store.stat(probe);
        times.add(Duration.ofNanos(System.nanoTime() - startNanos));
      }
    } catch (IOException e) {
      if (PackException.is(e, Kind.ACCESS_DENIED)) {
        findings.fail("latency", ABSENCE_DENIED);
      } else {
        findings.fail("latency", e);
      }
      return;
    }
    Collections.sort(times);
    Duration median = times.get(LATENCY_SAMPLES / 2);
    String text = String.format(Locale.ROOT, "%.1f ms a request.", median.toNanos() / 1e6);
    if (median.compareTo(SLOW) > 0) {
      findings.warn("latency", text + " Cold reads and commits wait for it. Run nearer the store.");
    } else {
      findings.pass("latency", text);
    }
  }

  /** A conditional put of an object that exists needs the permission, and changes nothing. */
  private void writeNothingNew() {
    if (volume.isEmpty()) {
      findings.skip("put", "Its probe could not be deleted.");
      return;
    }
    VolumeIdentity identity = volume.get();
    attempt(
        "put",
        "s3:PutObject",
        () -> {
          VolumeObject.probePutIfAbsent(store, identity);
          return "Allowed, and put-if-absent is honoured.";
        });
  }

  private String put() throws IOException {
    store.put(probe, Content.of(PROBE));
    if (readable && !Arrays.equals(store.get(probe, 0, PROBE.length), PROBE)) {
      throw new IOException("The store gave back other bytes than it was given. Use another.");
    }
    return "Allowed.";
  }

  private String putAgain() throws IOException {
    if (store.putIfAbsent(probe, Content.of(PROBE))) {
      throw new IOException(
          "The store ignores If-None-Match: *, so two processes could overwrite each other's"
              + " changes. Upgrade the server, or use another.");
    }
    if (Stores.isLikeS3(settings)) {
      RaceProbe.run(store, Environment.system());
    }
    return "Honoured.";
  }

  private String delete() throws IOException {
    store.delete(probe);
    return "Allowed.";
  }

  /** The check returns what it found. */
  private boolean attempt(String name, String action, CallableRaisingIOE<String> check) {
    try {
      findings.pass(name, check.apply());
      return true;
    } catch (IOException e) {
      fail(name, action, e);
      return false;
    }
  }

  private void fail(String name, String action, IOException failure) {
    Optional<String> denial = S3Inspection.denialIn(failure);
    if (denial.isEmpty()) {
      findings.fail(name, failure);
      return;
    }
    URI uri = settings.store();
    String resource = uri.getAuthority() + (name.equals("list") ? "" : uri.getPath() + "/*");
    findings.fail(
        name,
        String.format(
            "S3 says \"%s\". Allow %s on arn:aws:s3:::%s.%s",
            denial.get().replaceFirst("\\.$", ""), action, resource, otherCause(name)));
  }

  private String otherCause(String check) {
    if (check.equals("put")) {
      return " If the bucket demands encryption, set fs.pack.s3.encryption.algorithm. To only read,"
          + " set fs.pack.read.only=true.";
    }
    return check.equals("get") && anyKey.isEmpty() ? " If it is allowed: " + ABSENCE_DENIED : "";
  }
}
