package io.packfs.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.packfs.client.Savings;
import io.packfs.config.Settings;
import io.packfs.format.MonthRow;
import io.packfs.protocol.Collect;
import io.packfs.protocol.CollectReport;
import io.packfs.protocol.KeyPaths;
import io.packfs.protocol.Rename;
import io.packfs.store.Request;
import io.packfs.store.RequestCounts;
import io.packfs.testkit.TestClient;
import java.io.IOException;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** A volume that no daemon serves, and that nobody looks after. */
class UpkeepTest extends Scenario {
  private static final int HOUR = 3600;
  private static final int DAY = 24 * HOUR;
  private static final int FILES = 10;
  private static final int FILE_BYTES = 40_000;
  private static final String TRASH = "/user/alice/.Trash";

  @Test
  void aYearOfDailyJobsLevelsOff() throws IOException {
    List<Long> tableBytes = new ArrayList<>();
    List<Integer> objects = new ArrayList<>();
    for (int day = 0; day < 365; day++) {
      Process job = job("daily");
      job.run(UpkeepTest::overwriteTable);
      job.write("/report", 100);
      moveToTrash(job, "/report", "/Current/" + day, 7 * DAY);
      rest(3);
      if (day % 20 == 19) {
        job.write("/unfinished", 100);
        job.kill();
      } else {
        job.member.exit();
      }
      rest(DAY);
      tableBytes.add(bytesUnder("checkpoints/"));
      objects.add(cluster.bucket.objects.under("").size());
    }

    assertThat(Collections.max(tableBytes.subList(300, 365)))
        .isLessThan(Collections.max(tableBytes.subList(60, 125)) * 11 / 10);
    assertThat(Collections.max(objects.subList(300, 365)))
        .isLessThanOrEqualTo(Collections.max(objects.subList(60, 125)) * 11 / 10);
  }

  @Test
  void commandsFreeWhatJobsHaveOverwrittenOnceTheGraceHasPassed() throws IOException {
    for (int run = 0; run < 5; run++) {
      Process job = job("");
      job.run(UpkeepTest::overwriteTable);
      job.member.exit();
      rest(20 * 60);
    }

    for (int hour = 0; hour < 5; hour++) {
      rest(HOUR);
      command();
    }

    assertThat(bytesUnder("")).isLessThan(FILES * FILE_BYTES * 13L / 10);
  }

  @Test
  void aCollectionReadsWhatHasChangedAndNotTheWholeTable() throws IOException {
    Process host = host("");
    Random names = new Random(1);
    host.run(
        client -> {
          for (int i = 0; i < 2000; i++) {
            client.write("/d" + i / 100 + "/" + new BigInteger(3000, names).toString(36), 1);
          }
        });
    host.sync();
    host.run(UpkeepTest::overwriteTable);
    host.run(TestClient::collect);
    RequestCounts requests = host.get(client -> client.client.requests());
    long atStart = requests.bytesRead();
    host.run(client -> client.collect(Collect.newBuilder().setDedup(true).setDryRun(true)));
    long afterWhole = requests.bytesRead();

    host.run(client -> client.client.delete("/table", true));
    CollectReport report = host.get(TestClient::collect);

    assertThat(report.getDeadBlobs()).isOne();
    assertThat(report.getFiles()).isEqualTo(2000);
    assertThat(requests.bytesRead() - afterWhole).isLessThan((afterWhole - atStart) / 2);
  }

  @Test
  void aSnapshotDoesNotHideAsManyDeadBytesInItsBlob() throws IOException {
    Process host = host("");
    host.write("/kept/file", 1 << 20);
    host.write("/gone/file", 1 << 20);
    host.sync();
    host.run(client -> client.client.createSnapshot("/kept", "monday"));
    host.run(client -> client.client.delete("/gone", true));

    assertThat(host.get(TestClient::collect).getLiveBytes()).isEqualTo(1 << 20);
  }

  @Test
  void deadBlobsGoEvenIfEveryLaterCollectionIsCutOff() throws IOException {
    Process first = job("");
    first.run(UpkeepTest::overwriteTable);
    first.run(client -> client.client.delete("/table", true));
    first.run(TestClient::collect);
    first.member.exit();

    for (int hour = 0; hour < 6; hour++) {
      rest(HOUR);
      List<Process> hosts = new ArrayList<>();
      boolean[] named = {false};
      cluster.bucket.onPut =
          key -> {
            if (named[0] && key.startsWith("journal/")) {
              world.scheduler.after(0, () -> hosts.forEach(Process::kill));
            }
            named[0] |= key.startsWith("checkpoints/manifests/");
          };
      hosts.add(job(""));
      rest(60);
    }

    assertThat(bytesUnder("blobs/")).isZero();
  }

  @Test
  void theTrashGoesByTheLongestIntervalOfThoseWhoFilledIt() throws IOException {
    Process job = job("");
    job.write("/long", 100);
    job.write("/short", 100);
    moveToTrash(job, "/long", "/Current/long", 2 * DAY);
    moveToTrash(job, "/short", "/Current/short", 60);
    job.member.exit();

    rest(2 * DAY - HOUR);
    assertThat(command()).containsExactly("Current");
    rest(2 * HOUR);
    assertThat(command()).isEmpty();
  }

  @Test
  void uploadsThatNoGatewayExpiresGoAfterThirtyDays() throws IOException {
    Process job = job("");
    job.write(KeyPaths.UPLOADS + "/parts/upload/00001", FILE_BYTES);
    job.member.exit();

    for (int day = 0; day < 33; day++) {
      rest(DAY);
      command();
      if (day == 28) {
        assertThat(bytesUnder("blobs/")).isGreaterThan(FILE_BYTES);
      }
    }

    assertThat(bytesUnder("blobs/")).isZero();
  }

  @Test
  void aTrashThatIsAlwaysInUseIsEmptiedThroughCheckpoints() throws IOException {
    List<String> names = List.of();
    for (int hour = 0; hour < 30; hour++) {
      Process job = job("");
      job.write("/file", 100);
      moveToTrash(job, "/file", "/Current/" + hour, 5 * HOUR);
      rest(3);
      names = List.copyOf(job.files());
      job.member.exit();
      rest(HOUR);
    }

    assertThat(names).hasSizeBetween(5, 12).anyMatch(name -> name.matches(TRASH + "/\\d{12}/.*"));
  }

  @Test
  void aHostThatOnlyAnswersLookUpsWritesNothingForItsLease() throws IOException {
    Process host = host("");
    host.write("/file", 100);
    host.run(TestClient::collect);
    rest(60);
    host.run(client -> client.client.status("/file"));
    RequestCounts requests = host.get(client -> client.client.requests());
    long writes = requests.count(Request.PUT) + requests.count(Request.LIST);
    long all = requests.total();

    for (int i = 0; i < 100; i++) {
      rest(17);
      host.run(client -> client.client.status("/file"));
    }

    assertThat(requests.count(Request.PUT) + requests.count(Request.LIST)).isEqualTo(writes);
    assertThat(requests.total() - all).isLessThanOrEqualTo(3 * 100);
  }

  @Test
  void theMonthsBillCountsEveryProcessAndStartsAgainEachMonth() throws IOException {
    Process host = host("");
    host.run(UpkeepTest::overwriteTable);
    host.sync();
    Process reader = job("");
    reader.assertHas("/table/0", FILE_BYTES);
    reader.run(client -> client.makeDirectory("/read"));
    reader.member.exit();
    host.member.exit();
    rest(DAY);

    MonthRow month = month();

    assertThat(month.getFilesWritten()).isEqualTo(FILES);
    assertThat(month.getFilesRead()).isOne();
    assertThat(month.getPuts()).isGreaterThanOrEqualTo(count("blobs/"));
    assertThat(month.getLiveByteDays()).isBetween(400_000.0, 410_000.0);
    assertThat(new Savings(Settings.of("local", Map.of())).plainBillOf(month))
        .isBetween(FILES * 5e-6 + 4e-7, FILES * 5e-6 + 8e-7);
    rest(31 * DAY);
    assertThat(month().getFilesWritten()).isZero();
  }

  private MonthRow month() throws IOException {
    Process job = job("");
    MonthRow month = job.get(client -> client.client.activity().getMonth());
    job.member.exit();
    return month;
  }

  private static void overwriteTable(TestClient client) throws IOException {
    for (int i = 0; i < FILES; i++) {
      client.write("/table/" + i, FILE_BYTES);
    }
  }

  private static void moveToTrash(Process job, String path, String target, long seconds)
      throws IOException {
    Rename.Builder rename = Rename.newBuilder().setSource(path).setTarget(TRASH + target);
    rename.setTrashMillis(1000 * seconds).setTrashCheckpointMillis(1000 * seconds);
    job.run(client -> client.makeDirectory(TRASH + "/Current"));
    job.run(client -> client.client.rename(rename.build()));
  }

  /** It hosts for a second, and returns the names in the trash. */
  private List<String> command() throws IOException {
    Process command = job("");
    rest(1);
    List<String> names =
        command.files().stream()
            .filter(path -> path.startsWith(TRASH))
            .map(path -> path.split("/")[4])
            .distinct()
            .toList();
    command.member.exit();
    return names;
  }

  private long bytesUnder(String prefix) {
    return cluster.bucket.objects.under(prefix).values().stream().mapToLong(it -> it.length).sum();
  }
}
