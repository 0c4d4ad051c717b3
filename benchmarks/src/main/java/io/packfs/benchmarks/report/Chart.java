package io.packfs.benchmarks.report;

import io.packfs.benchmarks.results.Spread;
import java.util.List;
import java.util.Locale;

/** The headline rates as bars, in SVG. Each panel has its own scale, which starts at zero. */
final class Chart {
  private static final int WIDTH = 760;
  private static final int MARGIN = 20;
  private static final int BAR_LEFT = 200;
  private static final int LONGEST_BAR = 470;
  private static final int ROW_HEIGHT = 22;
  private static final String PACKFS_COLOUR = "#2f7ed8";
  private static final String PEER_COLOUR = "#b4bcc6";

  private final StringBuilder body = new StringBuilder();
  private int top = MARGIN / 2;

  private Chart() {}

  static String svg(Findings findings) {
    Chart chart = new Chart();
    chart.panel("Creates", "files a second", findings.rows("create"), Figure.RATE);
    chart.panel(
        "Cold scan in listing order", "files a second", findings.rows("scan-listed"), Figure.RATE);
    chart.panel(
        "Cold scan in the order written",
        "files a second",
        findings.rows("scan-written"),
        Figure.RATE);
    chart.panel("Cold random reads", "files a second", findings.rows("random"), Figure.RATE);
    chart.panel("Writing a large file", "MiB a second", large(findings, "write"), Figure.BANDWIDTH);
    chart.panel("Reading a large file", "MiB a second", large(findings, "read"), Figure.BANDWIDTH);
    return chart.finish();
  }

  private static List<Runs> large(Findings findings, String step) {
    List<Runs> rows = findings.rows("large", step);
    if (!rows.isEmpty()) {
      rows.addAll(findings.rows("bandwidth", step));
    }
    return rows;
  }

  private void panel(String title, String unit, List<Runs> rows, Figure figure) {
    if (rows.isEmpty()) {
      return;
    }
    draw(
        "<text x='%d' y='%d'><tspan font-size='15' font-weight='bold'>%s</tspan><tspan dx='10' fill='#59636e'>%s; %s</tspan></text>",
        MARGIN, top + 22, title, unit, rows.get(0).first().setup);
    top += 32;
    double most = rows.stream().mapToDouble(row -> row.spread(figure).most).max().orElseThrow();
    for (Runs row : rows) {
      bar(row, row.spread(figure), LONGEST_BAR / most);
      top += ROW_HEIGHT;
    }
    top += 8;
  }

  private void bar(Runs row, Spread spread, double scale) {
    String colour = row.first().side.startsWith("packfs") ? PACKFS_COLOUR : PEER_COLOUR;
    double right = BAR_LEFT + spread.most * scale;
    draw(
        "<text x='%d' y='%d' text-anchor='end'>%s</text>", BAR_LEFT - 8, top + 13, row.sideTitle());
    draw(
        "<rect x='%d' y='%d' width='%.1f' height='16' fill='%s'/>",
        BAR_LEFT, top, spread.median * scale, colour);
    if (row.all.size() > 1) {
      draw(
          "<path d='M%.1f %dH%.1f' stroke='#1f2328' stroke-width='1.5'/>",
          BAR_LEFT + spread.least * scale, top + 8, right);
    }
    draw("<text x='%.1f' y='%d'>%s</text>", right + 6, top + 13, Numbers.format(spread.median));
  }

  @SuppressWarnings("AnnotateFormatMethod") // That annotation would be one more dependency.
  private void draw(String element, Object... values) {
    body.append(String.format(Locale.ROOT, element, values)).append('\n');
  }

  private String finish() {
    draw(
        "<text x='%d' y='%d' fill='#59636e'>Longer is faster. Bars are medians, and lines are ranges.</text>",
        MARGIN, top + 18);
    int height = top + 18 + MARGIN;
    return ("<svg xmlns='http://www.w3.org/2000/svg' width='" + WIDTH + "' height='" + height + "'")
        + (" viewBox='0 0 " + WIDTH + " " + height + "' role='img' fill='#1f2328' font-size='13'")
        + " font-family='Helvetica, Arial, DejaVu Sans, sans-serif'>\n"
        + "<title>PackFS beside its peers</title>\n"
        + "<rect width='100%' height='100%' fill='#fff'/>\n"
        + body
        + "</svg>\n";
  }
}
