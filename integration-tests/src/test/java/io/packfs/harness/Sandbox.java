package io.packfs.harness;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.commons.io.file.PathUtils;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * One test's directories and machines. Afterwards it kills their children, fails if one printed a
 * secret of a store on S3, then deletes all.
 */
public final class Sandbox implements BeforeEachCallback, AfterEachCallback {
  private final List<Machine> machines = new ArrayList<>();
  private final Set<Store.OnS3> buckets = new HashSet<>();
  private Path root;

  @Override
  public void beforeEach(ExtensionContext context) throws IOException {
    root = Files.createTempDirectory("packfs-it").toRealPath();
  }

  @Override
  public void afterEach(ExtensionContext context) throws IOException {
    List<Child> children = machines.stream().flatMap(each -> each.children().stream()).toList();
    children.forEach(Child::killWithDescendants);
    try {
      for (Store.OnS3 bucket : buckets) {
        Secrets.of(bucket).assertNoneWasPrinted(children);
      }
    } finally {
      PathUtils.deleteDirectory(root);
    }
  }

  public Path newDirectory() throws IOException {
    return Files.createTempDirectory(root, "dir");
  }

  public Store.InDirectory newStore() throws IOException {
    return new Store.InDirectory(newDirectory());
  }

  /** A machine with nothing set, and an empty state directory. */
  public Machine newMachine() throws IOException {
    Machine machine = new Machine(Files.createTempDirectory(root, "home"));
    machines.add(machine);
    return machine;
  }

  public Machine newMachine(Store store) throws IOException {
    if (store instanceof Store.OnS3 bucket) {
      buckets.add(bucket);
    }
    return newMachine().use(store);
  }
}
