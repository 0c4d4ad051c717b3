package io.packfs.monitoring;

import static io.packfs.harness.Child.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.awaitility.core.ThrowingRunnable;
import org.openqa.selenium.By;
import org.openqa.selenium.Dimension;
import org.openqa.selenium.Keys;
import org.openqa.selenium.WebDriverException;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.logging.LogEntry;
import org.openqa.selenium.logging.LogType;
import org.openqa.selenium.remote.RemoteWebDriver;

/** The machine's own Chromium, which can reach nothing but 127.0.0.1. */
final class Browser implements AutoCloseable {
  private final ChromeDriverService service;
  private final RemoteWebDriver driver;

  Browser(Path home) throws IOException {
    ChromeOptions options =
        new ChromeOptions()
            .setBinary(program("chromium", "chromium-browser", "google-chrome"))
            .addArguments(
                "--headless=new",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-dev-shm-usage",
                "--disable-gpu",
                "--no-proxy-server",
                "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
                "--window-size=1280,1000",
                "--user-data-dir=" + home.resolve("profile"));
    options.setExperimentalOption(
        "prefs", Map.of("download.default_directory", home.resolve("Downloads").toString()));
    if (System.getProperty("user.name").equals("root")) {
      options.addArguments("--no-sandbox");
    }
    service =
        new ChromeDriverService.Builder()
            .usingDriverExecutable(program("chromedriver"))
            .withEnvironment(Map.of("HOME", home.toString()))
            .withTimeout(PATIENCE)
            .build();
    service.start();
    try {
      driver = new RemoteWebDriver(service.getUrl(), options, false);
    } catch (RuntimeException e) {
      service.stop();
      throw e;
    }
  }

  void open(String url) {
    driver.get(url);
  }

  void back() {
    driver.navigate().back();
  }

  void narrowTo(int width) {
    driver.manage().window().setSize(new Dimension(width, 800));
  }

  /** What a visitor sees in each match. */
  List<String> texts(String selector) {
    return driver.findElements(By.cssSelector(selector)).stream().map(WebElement::getText).toList();
  }

  void awaitText(String selector, String text) {
    eventually(() -> assertThat(String.join("\n", texts(selector))).as(selector).contains(text));
  }

  /** With the keyboard. */
  void follow(String linkText) {
    eventually(() -> driver.findElement(By.linkText(linkText)).sendKeys(Keys.ENTER));
  }

  void enter(String id, String text) {
    eventually(
        () -> {
          driver.findElement(By.id(id)).clear();
          driver.findElement(By.id(id)).sendKeys(text, Keys.ENTER);
        });
  }

  Object evaluate(String expression) {
    return driver.executeScript("return " + expression);
  }

  /** The console's warnings and errors. */
  List<String> complaints() {
    return driver.manage().logs().get(LogType.BROWSER).getAll().stream()
        .map(LogEntry::getMessage)
        .toList();
  }

  /** The page redraws itself, so an element can vanish under the test. */
  static void eventually(ThrowingRunnable step) {
    await()
        .dontCatchUncaughtExceptions()
        .pollInSameThread()
        .pollDelay(Duration.ZERO)
        .ignoreExceptionsInstanceOf(WebDriverException.class)
        .atMost(Duration.ofSeconds(90))
        .untilAsserted(step);
  }

  private static File program(String... names) {
    List<String> directories = List.of(System.getenv("PATH").split(File.pathSeparator));
    return Stream.of(names)
        .flatMap(name -> directories.stream().map(directory -> Path.of(directory, name)))
        .filter(Files::isExecutable)
        .findFirst()
        .orElseThrow(
            () -> new AssertionError(names[0] + " is not on the PATH. Run: tools/test setup"))
        .toFile();
  }

  @Override
  public void close() {
    try {
      driver.quit();
    } finally {
      service.stop(); // Its close() leaves the process running.
    }
  }
}
