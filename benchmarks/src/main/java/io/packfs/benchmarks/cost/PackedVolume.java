package io.packfs.benchmarks.cost;

import static java.util.Objects.requireNonNull;

import io.packfs.config.Hint;
import io.packfs.config.Hints;
import io.packfs.config.Keys;
import io.packfs.config.Settings;
import io.packfs.config.StorageClass;
import io.packfs.config.Tariff;
import io.packfs.format.ReadsByAge;
import io.packfs.master.gc.BlobUse;
import io.packfs.master.gc.CompactionPolicy;
import io.packfs.price.Demand;
import io.packfs.price.ReadHistory;
import io.packfs.price.Tiering;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * The bill for a history on PackFS. Each day files come and go, the policy acts, and reads follow.
 */
@SuppressWarnings("LongDoubleConversion") // Sizes and counts are far below 2^53.
final class PackedVolume {
  /** Each adds to the one before. */
  enum Mode {
    DELETES_EMPTY_BLOBS,
    COMPACTS,
    HAS_HINTS
  }

  private final History history;
  private final Mode mode;
  private final Tiering tiering;
  private final CompactionPolicy policy;
  private final Upkeep upkeep;
  private final List<Optional<Hint>> hints = new ArrayList<>();

  /** From a blob's last use: until a collection finds it dead, and until one follows the grace. */
  private final double lingerDays;

  private final Map<Hint, ReadHistory> histories = new HashMap<>();

  private List<Blob> blobs = new ArrayList<>();

  private PackedVolume(History history, Settings settings, Mode mode) {
    this.history = history;
    this.mode = mode;
    this.tiering = new Tiering(settings);
    this.policy = new CompactionPolicy(settings);
    this.upkeep = new Upkeep(history.workload, settings);
    for (PartitionedTable table : history.workload.tables) {
      hints.add(mode == Mode.HAS_HINTS ? Optional.of(table.hint()) : Optional.empty());
    }
    long interval = settings.get(Keys.GC_INTERVAL).toMillis();
    this.lingerDays =
        Hints.days(interval + Math.max(interval, settings.get(Keys.GC_GRACE).toMillis()));
  }

  static Bill bill(History history, Settings settings, Mode mode) {
    PackedVolume volume = new PackedVolume(history, settings, mode);
    Map<Integer, List<DataFile>> written =
        history.files.stream().collect(Collectors.groupingBy(file -> file.writtenDay));
    Bill bill = new Bill();
    for (int day = 0; day < history.endDay; day++) {
      Bill today = history.isBilled(day) ? bill : new Bill();
      volume.write(written.getOrDefault(day, List.of()), day, today);
      int diedBlobs = volume.collect(day, today);
      volume.keepAndRead(day, diedBlobs, today);
    }
    return bill;
  }

  /** Each commit makes a blob for each hint. */
  private void write(List<DataFile> files, int day, Bill bill) {
    int commits = history.workload.commitsPerDay;
    for (int commit = 0; commit < commits; commit++) {
      Map<Optional<Hint>, List<DataFile>> byHint = new LinkedHashMap<>();
      for (DataFile file :
          files.subList(files.size() * commit / commits, files.size() * (commit + 1) / commits)) {
        byHint.computeIfAbsent(hints.get(file.table), hint -> new ArrayList<>()).add(file);
      }
      byHint.forEach((hint, like) -> put(new Blob(like, classOf(hint, like), false, day), bill));
    }
  }

  private StorageClass classOf(Optional<Hint> hint, List<DataFile> files) {
    if (hint.isEmpty()) {
      return StorageClass.STANDARD;
    }
    Demand demand = new Demand(historyOf(hint.get()).toRow(0).getReadsWhenNew());
    files.forEach(file -> demand.add(1, file.bytes, hint.get().getLifeDays()));
    return tiering.cheapest(demand, 1);
  }

  /** Returns how many blobs died. */
  private int collect(int day, Bill bill) {
    CompactionPolicy.Round round = policy.round(false, CompactionPolicy.FEWEST_TO_MERGE);
    blobs.forEach(blob -> round.count(blob.row, blob.bodyBytes));
    List<Blob> swept = blobs;
    blobs = new ArrayList<>();
    Copies copies = new Copies(day);
    for (Blob blob : swept) {
      blob.dropFilesGoneBy(day);
      if (blob.fileCount() == 0
          || (mode != Mode.DELETES_EMPTY_BLOBS && rewrite(blob, day, round, copies, bill))) {
        bill.store(tariffOf(blob), blob.billedBytes(), lingerDays);
        bill.delete(tariffOf(blob), blob.billedBytes(), day - blob.writtenDay + lingerDays);
      } else {
        blobs.add(blob);
      }
    }
    int died = swept.size() - blobs.size();
    copies.finish().forEach(copy -> put(copy, bill));
    return died;
  }

  /** Returns false if the policy leaves the blob alone. */
  private boolean rewrite(
      Blob blob, int day, CompactionPolicy.Round round, Copies copies, Bill bill) {
    BlobUse use = blob.use(day, hints, policy);
    hintOf(blob).ifPresent(hint -> use.expect(hint, historyOf(hint), blob.filesAge(day)));
    CompactionPolicy.Rewrite rewrite = policy.price(use);
    if (!round.takes(use, rewrite)) {
      return false;
    }
    bill.read(tariffOf(blob), use.readBytes, use.gets);
    blob.files()
        .forEach(
            file -> {
              Optional<Hint> hint = hints.get(file.table);
              copies.add(file, hint, requireNonNull(rewrite.targets.get(hint)));
            });
    return true;
  }

  private void keepAndRead(int day, int diedBlobs, Bill bill) {
    long files = 0;
    double opens = 0;
    for (Blob blob : blobs) {
      bill.store(tariffOf(blob), blob.billedBytes(), 1);
      opens += blob.read(day, history, tariffOf(blob), bill);
      files += blob.fileCount();
      hintOf(blob).map(this::historyOf).ifPresent(seen -> report(blob, day, seen));
    }
    histories.values().forEach(seen -> seen.fade(1));
    upkeep.billDay(bill, files, blobs.size(), diedBlobs, opens);
  }

  private static void report(Blob blob, int day, ReadHistory seen) {
    seen.noteRead(blob.bytesRead(), blob.filesAge(day));
    seen.noteStored(blob.files().mapToLong(file -> file.bytes).sum(), blob.filesAge(day) + 1, 1);
  }

  private Optional<Hint> hintOf(Blob blob) {
    return blob.files().findAny().flatMap(file -> hints.get(file.table));
  }

  private ReadHistory historyOf(Hint hint) {
    return histories.computeIfAbsent(
        hint, any -> new ReadHistory(hint, ReadsByAge.getDefaultInstance()));
  }

  private void put(Blob blob, Bill bill) {
    bill.put(tariffOf(blob), 1);
    blobs.add(blob);
  }

  private Tariff tariffOf(Blob blob) {
    return tiering.tariff(blob.row.getStorageClass());
  }
}
