package io.packfs.harness;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.List;
import java.util.stream.Stream;

/** Any strings as one line: how a driver's commands and answers travel. */
final class Line {
  private Line() {}

  static String of(List<String> words) {
    return words.stream().map(word -> URLEncoder.encode(word, UTF_8)).collect(joining(" ")) + "\n";
  }

  static List<String> words(String line) {
    return Stream.of(line.split(" ", -1)).map(word -> URLDecoder.decode(word, UTF_8)).toList();
  }
}
