package io.packfs.benchmarks.report;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A Markdown table with a row for each side or variant. Empty rows and columns are left out. */
final class Table {
  private final List<Runs> rows;
  private final Map<String, Function<Runs, String>> labels = new LinkedHashMap<>();
  private final Map<String, Function<Runs, String>> figures = new LinkedHashMap<>();

  Table(List<Runs> rows) {
    this.rows = new ArrayList<>(rows);
  }

  Table byVariant(String heading) {
    labels.put(heading, row -> row.first().variant);
    return this;
  }

  Table bySide() {
    labels.put("Side", Runs::sideTitle);
    return this;
  }

  Table median(String heading, Figure figure) {
    figures.put(heading, row -> bounded(row, Numbers.format(row.median(figure))));
    return this;
  }

  Table range(String heading, Figure figure) {
    figures.put(heading, row -> bounded(row, Numbers.withRange(row.spread(figure))));
    return this;
  }

  /** Empty if there are no rows. */
  String markdown() {
    rows.removeIf(row -> figures.values().stream().allMatch(cell -> cell.apply(row).isEmpty()));
    if (rows.isEmpty()) {
      return "";
    }
    figures.values().removeIf(cell -> rows.stream().map(cell).allMatch(String::isEmpty));
    Map<String, Function<Runs, String>> columns = new LinkedHashMap<>(labels);
    columns.putAll(figures);
    StringJoiner lines = new StringJoiner("\n").add(line(columns.keySet().stream()));
    lines.add("|" + "---|".repeat(labels.size()) + "--:|".repeat(figures.size()));
    rows.forEach(row -> lines.add(line(columns.values().stream().map(cell -> cell.apply(row)))));
    return lines.toString();
  }

  private static String bounded(Runs row, String figure) {
    return row.ranOver() && !figure.isEmpty() ? "over " + figure : figure;
  }

  private static String line(Stream<String> cells) {
    return cells.collect(Collectors.joining(" | ", "| ", " |"));
  }
}
