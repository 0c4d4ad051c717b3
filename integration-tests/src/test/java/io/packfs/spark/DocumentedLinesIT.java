package io.packfs.spark;

import static org.assertj.core.api.Assertions.assertThat;

import io.packfs.harness.Child;
import io.packfs.harness.Machine;
import io.packfs.harness.Sandbox;
import java.nio.file.Files;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.ResourceLock;

/** The spark-submit lines of the docs work as they are typed. */
@ResourceLock("engine")
class DocumentedLinesIT {
  private static final String PAGE = "README.md";
  private static final Pattern FENCED_BLOCK = Pattern.compile("(?ms)^```\\w*\n(.*?)^```$");

  @RegisterExtension final Sandbox sandbox = new Sandbox();

  @Test
  void theyRunAJobOnAMachineWithNothingSet() throws Exception {
    List<String> blocks =
        FENCED_BLOCK
            .matcher(Files.readString(Spark.ROOT.resolve(PAGE)))
            .results()
            .map(block -> block.group(1))
            .filter(block -> block.startsWith("spark-submit"))
            .toList();
    assertThat(blocks).hasSize(1);
    Machine machine = sandbox.newMachine();
    Files.createSymbolicLink(
        machine.home().resolve("packing-ufs"), Spark.ROOT.resolve("packing-ufs"));
    Files.createSymbolicLink(machine.home().resolve("job.jar"), Spark.JOBS);

    Child job = new Spark(machine, Release.SPARK_4).withoutExecutors().shell(blocks.get(0));

    assertThat(job.finish().lines()).containsExactly("1000 rows in 1000 files");
    machine.fs("-test", "-f", "pack://local/out/_SUCCESS").output();
  }
}
