package io.packfs.simulation;

import static io.packfs.testkit.Checks.bytes;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import io.packfs.api.SafetyRule;
import io.packfs.client.PackOutput;
import io.packfs.client.SmallFile;
import io.packfs.protocol.Collect;
import io.packfs.protocol.Rename.OnExisting;
import io.packfs.simulation.Member.Part;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** After any crash a replaced file has its old bytes or its new ones. */
class OverwriteTest extends Scenario {
  private static final String FILE = "/d/file";

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  @SafetyRule("an overwrite keeps the old file")
  void theOldFileComesBackIfItsWriterDiesBeforeTheClose(boolean hosts) throws IOException {
    Process other = hosts ? null : host("");
    Process writer = job("");
    writer.write(FILE, 100);
    writer.run(client -> client.label(FILE, "user.a", ByteString.copyFromUtf8("b")));
    PackOutput out = writer.get(client -> client.create(FILE));
    writer.run(
        client -> {
          out.write(bytes("new", 50));
          out.hflush();
        });
    writer.sync();

    writer.kill();
    rest(hosts ? 0 : 65);

    Process reader = hosts ? job("") : other;
    reader.assertHas(FILE, 100);
    reader.run(client -> assertThat(client.client.extendedAttributes(FILE)).containsKey("user.a"));
    assertThat(reader.<byte[]>get(client -> client.read("/lost+found" + FILE + ".partial")))
        .isEqualTo(bytes("new", 50));
  }

  @ParameterizedTest
  @ValueSource(strings = {"create", "put", "rename", "twice"})
  @SafetyRule("the old file stays until the new bytes land")
  void theOldFileComesBackIfTheNewBytesDieWithTheirWorkerAndWriter(String how) throws IOException {
    cluster.set("copies", "1");
    start(Part.MASTER, "");
    Process worker = start(Part.WORKER, "");
    Process writer = job("");
    writer.write(FILE, 100);
    writer.sync();
    writer.run(
        client -> {
          switch (how) {
            case "put" -> client.client.put(List.of(new SmallFile(FILE, 0644, new byte[200])));
            case "rename" -> {
              client.write("/d/draft", 200);
              client.client.rename("/d/draft", FILE, OnExisting.REPLACE);
            }
            default -> {
              for (int i = 0; i < (how.equals("twice") ? 4 : 1); i++) {
                client.write(FILE, 200 + i);
              }
            }
          }
        });

    worker.kill();
    writer.kill();

    Process reader = job("");
    reader.sync();
    reader.assertHas(FILE, 100);
  }

  @Test
  @SafetyRule("a new master looks for those who overwrite")
  void theFirstProcessToLookFindsTheOldFileOfAWriterThatDiedAtRest() throws IOException {
    Process writer = host("");
    writer.write(FILE, 100);
    writer.run(client -> client.create(FILE));
    rest(60);

    writer.kill();

    job("").assertHas(FILE, 100);
  }

  @Test
  void aLiveWritersOverwriteOutlastsAChangeOfHost() throws IOException {
    Process host = host("");
    Process writer = start(Part.CLIENT, "");
    writer.write(FILE, 100);
    PackOutput out = writer.get(client -> client.create(FILE));
    host.member.exit();
    rest(200);

    Process next = job("");
    writer.run(
        client -> {
          out.write(bytes(FILE, 50));
          out.close();
        });

    next.assertHas(FILE, 50);
  }

  @Test
  void anHsyncLetsGoOfTheOldFile() throws IOException {
    Process writer = host("");
    writer.write(FILE, 100);
    PackOutput out = writer.get(client -> client.create(FILE));
    writer.run(
        client -> {
          out.write(bytes(FILE, 50));
          out.hsync();
        });

    writer.kill();

    job("").assertHas(FILE, 50);
  }

  @Test
  @SafetyRule("a census sees replaced files")
  void aRenameCarriesTheOldFileAndACollectionSparesIt() throws IOException {
    cluster.set("gc.grace", "0s");
    Process writer = host("");
    writer.write(FILE, 100);
    writer.run(client -> client.create(FILE));
    writer.run(client -> client.rename("/d", "/e"));
    writer.get(client -> client.collect(Collect.newBuilder().setCompactAll(true)));

    writer.kill();

    assertThat(job("").<byte[]>get(client -> client.read("/e/file"))).isEqualTo(bytes(FILE, 100));
  }

  @Test
  void anOverwriteThatHasLandedLeavesNothingBehindAndCostsNoMoreEntries() throws IOException {
    cluster.set("gc.grace", "0s");
    Process writer = host("");
    writer.write(FILE, 100);
    writer.sync();
    writer.sync();
    long entries = count("journal/");

    writer.write(FILE, 200);
    writer.sync();

    assertThat(count("journal/")).isEqualTo(entries + 1);
    writer.get(client -> client.collect());
    assertThat(cluster.bucket.objects.under("blobs/")).hasSize(1);
  }
}
