package io.packfs.config;

import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** The account that this process runs as. In a container, /etc/passwd may have no entry for it. */
public final class Account {
  private static final Path THIS_PROCESS = Path.of("/proc/self");

  /** Unlike /tmp, it outlasts a reboot. */
  private static final Path LASTING_SCRATCH = Path.of("/var/tmp");

  private static final Set<PosixFilePermission> PRIVATE =
      PosixFilePermissions.fromString("rwx------");

  /** YARN and Spark list a container's local directories in these, with commas between. */
  private static final List<String> CONTAINER_VARIABLES =
      List.of("LOCAL_DIRS", "SPARK_EXECUTOR_DIRS", "SPARK_LOCAL_DIRS");

  private Account() {}

  /** Whether the JVM found no name for it. */
  public static boolean isNameless() {
    return System.getProperty("user.name", "?").equals("?");
  }

  /** If it has none, its number, as {@code ls -l} shows. */
  public static String name() {
    return isNameless() ? uid().orElse("unknown") : System.getProperty("user.name");
  }

  /** What {@code ~} stands for. It may not exist. */
  public static Path home() {
    Path home = Path.of(System.getProperty("user.home", ""));
    if (!home.isAbsolute()) {
      home = Path.of(System.getenv().getOrDefault("HOME", home.toString()));
    }
    boolean usable = home.isAbsolute() && Files.isWritable(home);
    // A named account's home may only be unmounted, and what is kept there must not be forgotten.
    return usable || !isNameless() ? home : makeshiftHome().orElse(home);
  }

  /** Where state goes when no key says. Never a temporary directory: the spool must survive. */
  static Optional<Path> stateDirectory(Path jvmHome, Map<String, String> variables) {
    // Before Java 19, the home of a user who has no entry in /etc/passwd is "?".
    Path home = jvmHome.isAbsolute() ? jvmHome : Path.of(variables.getOrDefault("HOME", ""));
    Path usual = home.resolve(".packfs").resolve("state");
    if (isWritable(usual) || isWritable(home.resolve(".packfs")) || isWritable(home)) {
      return Optional.of(usual);
    }
    return CONTAINER_VARIABLES.stream()
        .flatMap(name -> List.of(variables.getOrDefault(name, "").split(",", -1)).stream())
        .map(name -> Path.of(name.strip()))
        .filter(Account::isWritable)
        .findFirst()
        .map(directory -> directory.resolve("packfs-state"));
  }

  private static boolean isWritable(Path directory) {
    return directory.isAbsolute() && Files.isDirectory(directory) && Files.isWritable(directory);
  }

  /** Empty unless the directory is this account's alone: anybody may have made one of its name. */
  private static Optional<Path> makeshiftHome() {
    Path home = LASTING_SCRATCH.resolve("packfs-" + name());
    try {
      try {
        Files.createDirectory(home, PosixFilePermissions.asFileAttribute(PRIVATE));
      } catch (FileAlreadyExistsException madeBefore) {
        // It is checked below.
      }
      boolean own =
          Files.getOwner(home, LinkOption.NOFOLLOW_LINKS).getName().equals(name())
              && Files.getPosixFilePermissions(home, LinkOption.NOFOLLOW_LINKS).equals(PRIVATE);
      return own ? Optional.of(home) : Optional.empty();
    } catch (IOException e) {
      return Optional.empty(); // The setting that needs a home then says what to set.
    }
  }

  /** {@code UnixSystem} would say 0 for an account with no entry. */
  private static Optional<String> uid() {
    try {
      return Optional.of(Files.getOwner(THIS_PROCESS).getName());
    } catch (IOException notLinux) {
      return Optional.empty();
    }
  }
}
