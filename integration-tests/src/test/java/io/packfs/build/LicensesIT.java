package io.packfs.build;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The lists under licenses/ name all that is bundled, and nothing else. */
class LicensesIT {
  private static final Path ROOT = Path.of(System.getProperty("packfs.root"));
  private static final String LIST = "THIRD-PARTY.txt";

  @Test
  void everyLibraryInTheJarIsListed() throws IOException {
    String pom = Files.readString(ROOT.resolve("packing-ufs/pom.xml"));
    String allowed = matches("(?s)<artifactSet>(.*)</artifactSet>", pom).get(0);

    assertThat(matches("(?m)^  (\\S+:\\S+)$", list("packfs-jar")))
        .isNotEmpty()
        .noneMatch(artifact -> artifact.contains("*"))
        .hasSameElementsAs(matches("<include>(?!io\\.packfs:)(.*)</include>", allowed));
  }

  @Test
  void everyJarOfTheCommandIsListed() throws IOException {
    List<String> files = filesUnder(ROOT.resolve("packing-cli/target/lib"));

    assertThat(matches("(?m)^  (\\S+\\.jar)$", list("packfs-command")))
        .hasSameElementsAs(files.stream().filter(name -> name.endsWith(".jar")).toList());
  }

  @ParameterizedTest
  @ValueSource(strings = {"packfs-jar", "packfs-command"})
  void aListNamesExactlyTheTextsBesideIt(String bundle) throws IOException {
    assertThat(filesUnder(ROOT.resolve("licenses").resolve(bundle)))
        .filteredOn(name -> !name.equals(LIST))
        .hasSameElementsAs(matches(" ([\\w.-]+\\.txt)", list(bundle)));
  }

  private static String list(String bundle) throws IOException {
    return Files.readString(ROOT.resolve("licenses").resolve(bundle).resolve(LIST));
  }

  private static List<String> matches(String pattern, String text) {
    return Pattern.compile(pattern).matcher(text).results().map(each -> each.group(1)).toList();
  }

  private static List<String> filesUnder(Path directory) throws IOException {
    try (Stream<Path> files = Files.walk(directory)) {
      return files
          .filter(Files::isRegularFile)
          .map(directory::relativize)
          .map(Path::toString)
          .toList();
    }
  }
}
