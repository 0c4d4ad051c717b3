package io.packfs.node.routing;

import static io.packfs.testkit.Checks.assertFails;
import static org.assertj.core.api.Assertions.assertThat;

import io.packfs.error.PackException.Kind;
import io.packfs.protocol.WorkerInfo;
import io.packfs.testkit.JumpingEnvironment;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class WorkerChoiceTest {
  private final JumpingEnvironment env = new JumpingEnvironment();
  private final List<WorkerInfo> listed = new ArrayList<>();
  private final WorkerChoice choice =
      new WorkerChoice(() -> List.copyOf(listed), worker(0, "here", false), 1, env);

  @Test
  void thisMachineComesFirstThenDaemonsAndAFailedWorkerLast() throws IOException {
    listed.add(worker(4, "there", false));
    listed.add(worker(3, "there", true));
    listed.add(worker(2, "here", false));
    listed.add(worker(1, "here", true));

    for (long id = 1; id <= 4; id++) {
      assertThat(choice.forWriting().getId()).isEqualTo(id);
      choice.failed(choice.forWriting());
    }
    assertThat(choice.forWriting().getId()).isEqualTo(1);
  }

  @Test
  void aFailedWorkerIsTriedAgainLater() throws IOException {
    listed.add(worker(1, "here", true));
    listed.add(worker(2, "there", true));
    choice.failed(choice.forWriting());
    env.jump(Duration.ofSeconds(30));

    assertThat(choice.forWriting().getId()).isEqualTo(1);
  }

  @Test
  void aWorkerThatTakesNoWritesIsOnlyReadFrom() throws IOException {
    listed.add(worker(1, "here", true).toBuilder().setTakesWrites(false).build());

    assertFails(Kind.UNREACHABLE, choice::forWriting);
    assertThat(choice.withId(1)).isPresent();
  }

  @Test
  void aWorkerThatHasYetToFindTheMasterIsAwaitedAndAnUnknownOneIsNot() throws IOException {
    listed.add(WorkerInfo.newBuilder().setId(1).build());

    assertFails(Kind.UNREACHABLE, () -> choice.withId(1));
    assertThat(choice.withId(2)).isEmpty();
  }

  private static WorkerInfo worker(long id, String machine, boolean daemon) {
    return WorkerInfo.newBuilder()
        .setId(id)
        .setAddress(machine)
        .setMachine(machine)
        .setDaemon(daemon)
        .setTakesWrites(true)
        .build();
  }
}
