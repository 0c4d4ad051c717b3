package io.packfs.node;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.packfs.client.PackOutput;
import io.packfs.format.JournalEntry;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The web page of a master that a job hosts. */
class WebPageTest extends VolumeTestBase {
  private static final HttpClient HTTP = HttpClient.newHttpClient();

  private String url;
  private String token;

  @Test
  void aJobServesNoPageUnlessItIsGivenAPort() throws IOException {
    volume.start("a");

    assertThat(webUrl()).isEmpty();
  }

  @Test
  void theUrlThatOtherProcessesAreToldShowsNoName() throws Exception {
    startWithPage().write("/private-name", 10);
    assertThat(get("page/files?path=/")).contains("private-name");
    assertThat(url).matches("http://127.0.0.1:\\d+/");

    token = "";

    assertThat(get("page/files?path=/")).contains("Send the token").doesNotContain("private-name");
  }

  @Test
  void aTakenPortDoesNotFailAJob() throws IOException {
    try (ServerSocket taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      TestVolume.Process job = volume.set("web.port", "" + taken.getLocalPort()).start("a");
      job.write("/file", 10);

      job.assertHas("/file", 10);
      assertThat(webUrl()).isEmpty();
    }
  }

  @Test
  void thePortGoesToTheNextHost() throws Exception {
    TestVolume.Process first = startWithPage();
    volume.set("web.port", "" + URI.create(url).getPort());
    first.release();

    volume.start("b");

    assertThat(webUrl()).isEqualTo(url);
    assertThat(json("health").get("status").asText()).isEqualTo("ok");
  }

  @Test
  void scrapingAnIdleVolumeCostsNoRequest() throws Exception {
    TestVolume.Process host = startWithPage();
    host.write("/file", 10);
    host.client.sync();
    host.passTimeUntil(
        Duration.ofSeconds(1), () -> volume.newestEntry().getKind() == JournalEntry.Kind.IDLE);
    long before = host.client.requests().total();

    for (int i = 0; i < 5; i++) {
      host.env.jump(Duration.ofSeconds(15));
      assertThat(get("metrics")).contains("packfs_written_files_total{volume=\"test\"} 1.0");
      assertThat(json("health").get("status").asText()).isEqualTo("ok");
    }

    assertThat(host.client.requests().total()).isPositive().isEqualTo(before);
  }

  @Test
  void aFileIsOpenThenBufferedThenInABlob() throws Exception {
    TestVolume.Process host = startWithPage();
    PackOutput out = host.create("/file");
    out.write(new byte[10]);
    assertThat(firstChild().get("state").asText()).isEqualTo("open");

    out.close();
    assertThat(firstChild().get("state").asText()).isEqualTo("buffered");

    host.client.sync();
    assertThat(firstChild().get("state").asText()).isEqualTo("stored");
    assertThat(firstChild().at("/first/blob").asText())
        .isEqualTo(volume.bucket.under("blobs/").firstKey());
  }

  @Test
  void aVanishedWorkersFileIsLostAndTheVolumeUnwell() throws Exception {
    volume.set("flush.interval", "19s").set("max.lag", "20s");
    TestVolume.Process host = startWithPage();
    TestVolume.WorkerProcess worker = volume.startWorker("w");
    worker.store.failPuts("blobs/");
    volume.startClient("w").write("/file", 10);
    worker.crash();

    host.passTimeUntil(Duration.ofMillis(500), () -> get("health").contains("1 file is lost"));

    assertThat(firstChild().get("state").asText()).isEqualTo("lost");
  }

  @Test
  void pagesCoverEveryChildAndEveryExtentOnce() throws Exception {
    TestVolume.Process host = startWithPage();
    List<String> names = IntStream.range(100, 330).mapToObj(i -> "f" + i).toList();
    for (String name : names) {
      host.makeDirectory("/dir/" + name);
    }
    try (PackOutput out = host.create("/log")) {
      for (int i = 0; i < 230; i++) {
        out.write(i);
        out.hflush();
      }
    }

    assertThat(allPages("/dir", "children", "name")).isEqualTo(names);
    assertThat(allPages("/log", "extents", "offset"))
        .isEqualTo(IntStream.range(0, 230).mapToObj(Integer::toString).toList());
  }

  private List<String> allPages(String path, String list, String field) throws Exception {
    List<String> values = new ArrayList<>();
    String after = "";
    do {
      JsonNode page = json("page/files?path=" + path + "&after=" + after);
      assertThat(page.get(list).size()).isBetween(1, 100);
      page.get(list).forEach(each -> values.add(each.get(field).asText()));
      after = page.path("next").asText();
    } while (!after.isEmpty());
    return values;
  }

  private TestVolume.Process startWithPage() throws IOException {
    TestVolume.Process host = volume.set("web.port", "0").start("a");
    url = webUrl();
    try (var files = Files.newDirectoryStream(directory.resolve("a"), "web-token-*")) {
      token = Files.readString(files.iterator().next()).strip();
    }
    return host;
  }

  private String webUrl() throws IOException {
    try (Observer observer = volume.observe()) {
      return observer.activity().orElseThrow().getWebUrl();
    }
  }

  private JsonNode firstChild() throws Exception {
    return json("page/files?path=/").at("/children/0");
  }

  private JsonNode json(String route) throws Exception {
    return new ObjectMapper().readTree(get(route));
  }

  private String get(String route) throws Exception {
    HttpRequest request =
        HttpRequest.newBuilder(URI.create(url + route))
            .header("Authorization", "Bearer " + token)
            .build();
    return HTTP.send(request, HttpResponse.BodyHandlers.ofString()).body();
  }
}
