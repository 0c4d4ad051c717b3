package io.packfs.monitoring;

import static io.packfs.monitoring.Browser.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.packfs.harness.Child;
import io.packfs.harness.Driver;
import io.packfs.harness.Machine;
import io.packfs.harness.Sandbox;
import io.packfs.harness.Store;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** One visit to the page of {@code packfs master}, because a browser is slow to start. */
class WebPageIT {
  private static final List<String> NAMES =
      List.of(
          "<img src=x onerror=alert(1)>",
          "\"quoted\" & 'single' &amp;",
          "100% %2F %",
          "#a?b=c&after=d+e",
          "日本語 ملف 😀");
  private static final String LONG_NAME = "1".repeat(255);
  private static final String NAME_CELLS = "#listing td:first-child";

  @RegisterExtension final Sandbox sandbox = new Sandbox();

  @Test
  void anOperatorSignsInWatchesBrowsesAndSeesTheMasterGo() throws Exception {
    Store.InDirectory store = sandbox.newStore();
    Machine machine = sandbox.newMachine(store).neverFlushing();
    Child master = machine.set("fs.pack.web.port", "0").master();
    Driver client = machine.driver();
    fill(client);

    Path home = sandbox.newDirectory();
    Path downloads = home.resolve("Downloads");
    try (Browser browser = new Browser(home)) {
      signIn(browser, master);
      watch(browser, master);
      browseOddNames(browser);
      followAFileIntoItsBlob(browser, client, store.root());
      download(browser, downloads);
      turnPages(browser);

      browser.narrowTo(390);
      eventually(() -> assertThat(browser.evaluate("innerWidth")).isEqualTo(390L));
      assertThat(browser.evaluate("document.documentElement.scrollWidth <= innerWidth"))
          .isEqualTo(true);
      assertThat(browser.complaints()).allMatch(line -> line.matches(".*status of 40[14].*"));

      master.terminate().output();
      browser.awaitText("#health", "No answer");
      browser.awaitText("#notices", "What you see is from");

      browser.open("about:blank");
      browser.open(MonitoringIT.linkOf(machine.master()));
      browser.awaitText("#listing", "odd/");
    }
  }

  private static void fill(Driver client) throws IOException {
    for (String name : NAMES) {
      client.write("/odd/" + name + "/" + name, 2048).output();
    }
    for (int i = 100; i <= 200; i++) {
      client.write("/many/" + (i == 100 ? LONG_NAME : i), 10).output();
    }
    client.sync().output();
  }

  private static void signIn(Browser browser, Child master) throws IOException {
    String url = MonitoringIT.urlOf(master);
    browser.open(url + "#path=/odd");
    browser.awaitText("#health", "Locked");
    browser.awaitText("#directions", "\"packfs master\" prints a link");
    assertThat(browser.evaluate("document.body.textContent").toString()).doesNotContain("quoted");
    browser.enter("token", "not-the-right-token");
    browser.awaitText("#refusal", "wrong");

    String tokenFile = browser.texts("#directions").get(0).replaceFirst(".* ", "");
    browser.enter("token", Files.readString(Path.of(tokenFile)).strip());
    browser.awaitText("#listing", "quoted");

    browser.evaluate("sessionStorage.clear()");
    browser.awaitText("#health", "Locked");
    browser.open(MonitoringIT.linkOf(master));
    browser.awaitText("#health", "Healthy");
    assertThat(browser.evaluate("location.href")).isEqualTo(url);
    assertThat(browser.evaluate("document.cookie + localStorage.length")).isEqualTo("0");
    assertThat(browser.texts("#routes a")).containsExactly("health", "metrics");
  }

  private static void watch(Browser browser, Child master) {
    browser.awaitText("#volume", Machine.VOLUME);
    browser.awaitText("#files", "106");
    browser.awaitText("#month-note", "Against $0.000");
    browser.awaitText("#fullness li:last-child", "1");
    browser.awaitText("#host", "process " + master.pid());
    browser.awaitText("#ingest", "106 files in all");
    assertThat(browser.texts("#workers tr")).hasSize(1);
    String drawn = "[...document.querySelectorAll('.line')].filter(it => it.getBBox().width)";
    eventually(() -> assertThat(browser.evaluate(drawn + ".length")).isEqualTo(3L));
  }

  private static void browseOddNames(Browser browser) {
    browser.follow("odd/");
    for (String name : NAMES) {
      browser.follow(name + "/");
      eventually(() -> assertThat(browser.texts(NAME_CELLS)).containsExactly(name));
      assertThat(browser.texts("#crumbs a")).containsExactly("root", "odd", name);
      browser.back();
    }
    browser.enter("path", "/<b>absent</b>");
    browser.awaitText("#listing", "/<b>absent</b>");
    assertThat(browser.texts("main img, main b")).isEmpty();
  }

  private static void followAFileIntoItsBlob(Browser browser, Driver client, Path store)
      throws IOException {
    client.write("/new/file", 3072).output();
    browser.enter("path", Machine.VOLUME + "/new");
    browser.awaitText("#listing .badge", "buffered");
    client.write("/new/later", 1).output();
    browser.awaitText("#listing", "later");
    browser.awaitText("#unpushed", "KiB");

    client.sync().output();
    browser.follow("file");
    browser.awaitText("#listing", "3,072 bytes");
    try (Stream<Path> blobs = Files.list(store.resolve("blobs"))) {
      assertThat(blobs.map(blob -> blob.getFileName().toString()))
          .contains(browser.texts("#listing .blob").get(0));
    }
  }

  private static void download(Browser browser, Path downloads) {
    browser.evaluate("document.querySelector('#listing button').click()");
    eventually(() -> assertThat(downloads.resolve("file")).hasSize(3072));
  }

  private static void turnPages(Browser browser) {
    browser.enter("path", "/many");
    browser.awaitText("#listing", LONG_NAME);
    String lines = "document.querySelector('#listing .blob').getClientRects().length";
    assertThat(browser.evaluate(lines)).as("the lines of a blob's name").isEqualTo(1L);
    browser.follow("Next page");
    eventually(() -> assertThat(browser.texts(NAME_CELLS)).containsExactly("200"));
    browser.back();
    browser.awaitText("#listing", LONG_NAME);
    eventually(
        () ->
            assertThat(browser.evaluate("scrollY > 1500")).as("at the last link").isEqualTo(true));
    browser.enter("from", "199");
    eventually(() -> assertThat(browser.texts(NAME_CELLS)).containsExactly("199", "200"));
  }
}
