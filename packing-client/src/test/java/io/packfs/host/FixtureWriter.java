package io.packfs.host;

import static io.packfs.host.Calls.bytes;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import io.packfs.client.PackOutput;
import io.packfs.fixture.Fixture;
import io.packfs.protocol.SetAttributes;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;

/**
 * Adds a fixture, and never replaces one. It runs only when named:
 *
 * <pre>mvn test -Dquick -pl packing-client -am -Dtest=FixtureWriter -Dfixture=NAME</pre>
 */
class FixtureWriter extends VolumeTestBase {
  private static final List<String> ODD_NAMES =
      List.of(
          "with space",
          "tab\tand\nnewline",
          "100%+&=?#*[a]{b}\\",
          ".hidden",
          "...",
          "caf\u00e9",
          "cafe\u0301",
          "\u65e5\u672c\u8a9e",
          "\ud83d\udce6",
          "n".repeat(300));

  private final Map<String, ByteString> intended = new TreeMap<>();
  private TestVolume.Process host;

  @Test
  void write() throws IOException {
    Fixture fixture =
        Fixture.named(requireNonNull(System.getProperty("fixture"), "-Dfixture=NAME"));
    host = volume.set("large.file.size", "64k").start("a");
    loseAFileWithItsSpool();
    fillTheCheckpoint();
    addATail();
    crashWithAnUnjournaledBlob();
    Map<String, byte[]> objects = new TreeMap<>(volume.bucket.under(""));

    host = volume.start("b");
    for (Map.Entry<String, ByteString> file : intended.entrySet()) {
      assertThat(host.read(file.getKey()))
          .as(file.getKey())
          .isEqualTo(file.getValue().toByteArray());
    }
    fixture.save(objects, FixtureTest.listing(host));
  }

  private void loseAFileWithItsSpool() throws IOException {
    host.write("/lost-with-its-spool", 100);
    host.crash();
    Files.move(volume.spool("a"), directory.resolve("away"));
    host = volume.start("a");
  }

  private void fillTheCheckpoint() throws IOException {
    put("/empty", 0);
    put("/large", 130 * KIB);
    put("/appended", 100);
    put("/truncated", 500);
    put("/concatenated", 70);
    put("/a/b/c/deep", 10);
    put("/to-rename", 20);
    host.write("/to-delete", 30);
    host.makeDirectory("/empty-directory");
    for (String name : ODD_NAMES) {
      put("/odd/" + name, 5);
    }
    try (PackOutput out = host.create("/many-extents")) {
      for (int piece = 0; piece < 7; piece++) {
        add("/many-extents", out, 11 + piece);
        out.hflush();
      }
    }
    label("/a", "user.colour", "blue");
    label("/appended", "trusted.empty", "");
    for (int entry = 0; entry < 24; entry++) {
      host.setMode("/a/b", 0700 + entry);
      host.client.sync();
    }
    host.release();
    assertThat(volume.newestEntry().getCheckpoint()).isNotEmpty();
    host = volume.start("a");
  }

  private void addATail() throws IOException {
    try (PackOutput out = host.client.append("/appended")) {
      add("/appended", out, 50);
    }
    host.client.truncate("/truncated", 123);
    intended.compute("/truncated", (path, whole) -> whole.substring(0, 123));
    for (int part = 0; part < 5; part++) {
      put("/part", 40 + part);
      host.client.concat("/concatenated", List.of("/part"));
      intended.merge("/concatenated", intended.remove("/part"), ByteString::concat);
    }
    host.rename("/to-rename", "/renamed");
    intended.put("/renamed", intended.remove("/to-rename"));
    host.client.delete("/to-delete", false);
    label("/appended", "user.caf\u00e9", "\0\u00ff");
    host.client.setAttributes(
        SetAttributes.newBuilder()
            .setPath("/renamed")
            .setOwner("zo\u00eb")
            .setGroup("staff")
            .setMode(01640)
            .setModifiedMillis(-1000)
            .setAccessedMillis(4_000_000_000_000L)
            .build());
  }

  private void crashWithAnUnjournaledBlob() throws IOException {
    host.create("/lost-while-open");
    PackOutput out = host.create("/unjournaled");
    host.client.sync();
    int blobs = volume.bucket.under("blobs/").size();
    host.store.holdPuts("journal/");
    add("/unjournaled", out, 60);
    out.close();
    put("/orphan", 80);
    intended.put("/lost+found/orphan", intended.remove("/orphan"));
    Future<?> barrier = Calls.inBackground(host.client::sync);
    Calls.eventually(() -> volume.bucket.under("blobs/").size() > blobs);
    host.crash();
    host.passTimeUntil(Duration.ofMillis(100), barrier::isDone);
  }

  private void put(String path, int length) throws IOException {
    try (PackOutput out = host.create(path)) {
      add(path, out, length);
    }
  }

  private void add(String path, PackOutput out, int length) throws IOException {
    byte[] bytes = bytes(path + length, length);
    out.write(bytes);
    intended.merge(path, ByteString.copyFrom(bytes), ByteString::concat);
  }

  private void label(String path, String name, String value) throws IOException {
    host.label(path, name, ByteString.copyFromUtf8(value));
  }
}
