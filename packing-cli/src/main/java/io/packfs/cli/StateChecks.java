package io.packfs.cli;

import io.packfs.config.Keys;
import io.packfs.config.Settings;
import io.packfs.env.Environment;
import io.packfs.error.Failures;
import io.packfs.error.PackException;
import io.packfs.format.VolumeIdentity;
import io.packfs.node.slot.Slot;
import io.packfs.table.StateDirectoryRules;
import java.io.IOException;
import java.nio.file.FileStore;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Looks at the state directory, where acknowledged files wait until they are pushed. */
final class StateChecks {
  private static final String TABLES =
      "LevelDB's Java port, on every processor. It writes as fast as the native library, and a"
          + " look-up that misses the caches takes about 2.5 times as long.";
  private static final Set<String> IN_MEMORY = Set.of("tmpfs", "ramfs");

  private final Settings settings;
  private final Path directory;
  private final DoctorReport findings;

  StateChecks(Settings settings, DoctorReport findings) {
    this.settings = settings;
    this.directory = settings.get(Keys.STATE_DIR);
    this.findings = findings;
  }

  /** Returns whether the directory can be used. */
  boolean run(Optional<VolumeIdentity> volume) {
    try {
      StateDirectoryRules.check(directory);
      FileStore disk = writableDisk();
      if (settings.get(Keys.READ_ONLY)) {
        findings.pass("state_dir", directory + " is writable.");
      } else {
        checkDisk(disk.type(), disk.getUsableSpace());
        checkUnpushed(volume);
        findings.pass("tables", TABLES);
      }
      return true;
    } catch (PackException e) {
      findings.fail("state_dir", String.valueOf(e.getMessage()));
      return false;
    } catch (IOException e) {
      findings.fail(
          "state_dir",
          String.format(
              "Cannot keep state in %s (%s). Set %s to a writable directory on a local disk.",
              directory, Failures.reasonOf(e), Keys.STATE_DIR));
      return false;
    }
  }

  void checkDisk(String type, long freeBytes) {
    long spoolBytes = settings.get(Keys.SPOOL_SIZE);
    String space = directory + " has " + Amounts.bytes(freeBytes) + " free";
    if (IN_MEMORY.contains(type)) {
      findings.warn(
          "state_dir",
          String.format(
              "%s is in memory (%s), so a reboot loses unpushed files. Set %s to a local disk.",
              directory, type, Keys.STATE_DIR));
    }
    if (freeBytes < spoolBytes) {
      findings.warn(
          "state_dir",
          String.format(
              "%s, and the spool may take %s. Free some space, or lower %s.",
              space, Amounts.bytes(spoolBytes), Keys.SPOOL_SIZE));
    } else if (!IN_MEMORY.contains(type)) {
      findings.pass("state_dir", space + ".");
    }
  }

  /** Tries the directory itself or, so as not to make it, the nearest one above. */
  private FileStore writableDisk() throws IOException {
    Path existing = directory;
    while (!Files.exists(existing) && existing.getParent() != null) {
      existing = existing.getParent();
    }
    Path probe = Files.createTempFile(existing, "packfs-doctor-", "");
    try {
      Files.write(probe, new byte[1]);
      return Files.getFileStore(existing);
    } finally {
      Files.delete(probe);
    }
  }

  private void checkUnpushed(Optional<VolumeIdentity> volume) throws IOException {
    List<Path> slots = Slot.abandonedIn(directory, volume, Environment.system().disk());
    if (slots.isEmpty()) {
      findings.pass("unpushed", "No files wait on this machine.");
      return;
    }
    findings.warn(
        "unpushed",
        String.format(
            "A process that has ended left files that may not be in the store, in %s. Keep them,"
                + " and run \"packfs sync %s\" on this machine.",
            slots.stream().map(Path::toString).collect(Collectors.joining(", ")),
            volume.isPresent() ? "pack://" + settings.volume() : "URI"));
  }
}
