package io.packfs.benchmarks.cost;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** A table that is filled row by row. Its first columns are labels, and the rest are figures. */
final class MarkdownTable {
  private final int labels;
  private final Set<String> headings = new LinkedHashSet<>();
  private final List<List<String>> rows = new ArrayList<>();

  MarkdownTable(int labels) {
    this.labels = labels;
  }

  MarkdownTable row() {
    rows.add(new ArrayList<>());
    return this;
  }

  MarkdownTable cell(String heading, String text) {
    headings.add(heading);
    rows.get(rows.size() - 1).add(text);
    return this;
  }

  MarkdownTable cell(String heading, int decimals, double figure) {
    return cell(
        heading,
        BigDecimal.valueOf(figure).setScale(decimals, RoundingMode.HALF_UP).toPlainString());
  }

  @Override
  public String toString() {
    return line(headings)
        + "|"
        + "---|".repeat(labels)
        + "--:|".repeat(headings.size() - labels)
        + "\n"
        + rows.stream().map(MarkdownTable::line).collect(Collectors.joining());
  }

  private static String line(Collection<String> cells) {
    return "| " + String.join(" | ", cells) + " |\n";
  }
}
