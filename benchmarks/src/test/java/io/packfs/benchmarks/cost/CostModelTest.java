package io.packfs.benchmarks.cost;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.packfs.benchmarks.cost.Bill.Item;
import io.packfs.benchmarks.cost.PackedVolume.Mode;
import io.packfs.config.Keys;
import io.packfs.config.Settings;
import io.packfs.config.StorageClass;
import io.packfs.price.Tiering;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class CostModelTest {
  private static final long MIB = 1 << 20;
  private static final double FOOTER_MIB = 50.0 / MIB;
  private static final double ROW_MIB = 100.0 / MIB;

  /** One interval to find a blob dead, and one to delete it. */
  private static final double LINGER_DAYS = 2.0 / 24;

  /** A MiB-day costs $1, $0.50 and $0.10, and a MiB retrieved $0, $0.50 and $2. */
  private static final Map<String, String> PRICES =
      Map.of(
          "fs.pack.price.standard", "storage=30720,put=1000,get=100,retrieval=0,days=0",
          "fs.pack.price.standard.ia", "storage=15360,put=2000,get=200,retrieval=512,days=12",
          "fs.pack.price.glacier.ir", "storage=3072,put=4000,get=400,retrieval=2048,days=200");

  /** Two files of one partition, kept 10 days and looked up every 10. The larger goes after 2. */
  private final History history =
      new History(
          new Workload("", "", 1, 0, new PartitionedTable(2, MIB, 10).read(0, 0.1)),
          0,
          11,
          List.of(new DataFile(0, 0, 2 * MIB, 0, 10), new DataFile(0, 0, 8 * MIB, 0, 2)));

  @Test
  void plainObjectsPayForEachFile() throws IOException {
    Bill bill = new PlainObjects(history, settings(false)).inStandard();

    assertItems(bill, 2 * 10 + 8 * 2, 2, 0.1 * (10 + 2) * 0.1, 0, 0);
  }

  @Test
  void plainObjectsGoColdOnlyWhereThatPays() throws IOException {
    Bill bill = new PlainObjects(history, settings(false)).atBest();

    // The smaller costs 15.2 in Standard-IA against 21.1, and the larger 50.84 against 17.02.
    assertItems(bill, 0.5 * 2 * 10 + 8 * 2, 2 + 1, 0.2 + 0.02, 0.5 * 2, 0.5 * 2 * (12 - 10));
  }

  @Test
  void aLifecycleRulePaysForTheMoveAndForTheLeastSizeAndDays() throws IOException {
    SizeBand band =
        new SizeBand(new PartitionedTable(1, MIB, 10).read(1, 0), new Tiering(settings(false)));
    band.add(new DataFile(0, 0, MIB / 16, 0, 10), history);

    Bill bill = band.movedTo(StorageClass.STANDARD_IA, 4);

    double lists = 10;
    assertItems(
        bill,
        4.0 / 16 + 0.5 * 6 / 8,
        1 + 2 + lists,
        4 * 0.1 + 6 * 0.2,
        0.5 * 6 / 16,
        0.5 * (12 - 6) / 8);
  }

  @Test
  void intelligentTieringStoresWhatGoesUnreadForLess() throws IOException {
    SizeBand band = new SizeBand(new PartitionedTable(1, MIB, 100), new Tiering(settings(false)));
    band.add(new DataFile(0, 0, MIB, 0, 100), new History(history.workload, 0, 101, List.of()));

    double monitoring = 0.0025 / 1000 * 100 / 30;
    assertItems(band.inIntelligentTiering(), 30 + 60 * 0.5 + 10 * 0.1 + monitoring, 1, 0, 0, 0);
  }

  @Test
  void aBlobWithAHoleIsPaidInFullUntilItsLastFileGoes() throws IOException {
    Bill bill = PackedVolume.bill(history, settings(false), Mode.DELETES_EMPTY_BLOBS);

    double blob = (10 + 2 * FOOTER_MIB) * (10 + LINGER_DAYS);
    assertItems(
        bill, blob + 12 * ROW_MIB, 1 + upkeepPuts(1), 0.1 * (lookupGets() + upkeepGets()), 0, 0);
  }

  @Test
  void compactionPaysForItsRequestsAndForBothCopies() throws IOException {
    Bill bill = PackedVolume.bill(history, settings(false), Mode.COMPACTS);

    double blobs = (10 + 2 * FOOTER_MIB) * (2 + LINGER_DAYS) + (2 + FOOTER_MIB) * (8 + LINGER_DAYS);
    assertItems(
        bill,
        blobs + 12 * ROW_MIB,
        2 + upkeepPuts(2),
        0.1 * (1 + lookupGets() + upkeepGets()),
        0,
        0);
  }

  @Test
  void aColdBlobPaysForRetrievalAndForItsLeastDays() throws IOException {
    Bill bill = PackedVolume.bill(history, settings(true), Mode.HAS_HINTS);

    double daily = 0.5 * (10 + 2 * FOOTER_MIB);
    assertItems(
        bill,
        daily * (10 + LINGER_DAYS) + 12 * ROW_MIB,
        2 + upkeepPuts(1),
        0.2 * lookupGets() + 0.1 * upkeepGets(),
        0.5 * 0.1 * (2 * 10 + 8 * 2),
        daily * (12 - 10 - LINGER_DAYS));
  }

  @Test
  void aScanFetchesHolesAndReadsAheadIntoTheNextPartition() throws IOException {
    Workload scanned = new Workload("", "", 1, 0, new PartitionedTable(3, MIB, 10).read(1, 0));
    List<DataFile> files =
        List.of(
            new DataFile(0, 0, MIB, 0, 9),
            new DataFile(0, 0, MIB, 0, 1),
            new DataFile(0, 0, MIB, 0, 9),
            new DataFile(0, 1, 2 * MIB, 0, 9));
    Blob blob = new Blob(files, StorageClass.STANDARD_IA, false, 0);
    blob.dropFilesGoneBy(1);
    Bill bill = new Bill();

    blob.read(
        1, new History(scanned, 0, 2, files), settings(true).get(Keys.PRICE_STANDARD_IA), bill);

    // The first partition fetches all 5 MiB in 1 + 3 GETs, and the second its own 2 in one.
    assertItems(bill, 0, 0, 0.2 * (4 + 1), 0.5 * (5 + 2), 0);
  }

  @Test
  void aDrawnYearHoldsAFullTableThroughout() {
    Workload rewritten =
        new Workload("", "", 1, 0, new PartitionedTable(50, MIB, 20).changed(0.1, 0));

    History drawn = History.draw(rewritten, 1);

    assertThat(drawn.meanLiveBytes()).isCloseTo(50.0 * 20 * MIB, withinPercentage(1));
    assertThat((double) drawn.files.size())
        .isCloseTo(50 * (20 + 365) * (1 + 19 * 0.1), withinPercentage(2));
    assertThat(History.draw(rewritten, 1).meanLiveBytes()).isEqualTo(drawn.meanLiveBytes());
  }

  @Test
  void compactionSavesMoreThanItCostsUnderSlowSteadyChange() throws IOException {
    PartitionedTable table = new PartitionedTable(100, MIB / 4, 90).changed(0.003, 0);
    History drawn = History.draw(new Workload("", "", 1, 0, table), 1);
    Settings aws = CostModel.settings(Map.of(), false);

    assertThat(PackedVolume.bill(drawn, aws, Mode.COMPACTS).total())
        .isLessThan(PackedVolume.bill(drawn, aws, Mode.DELETES_EMPTY_BLOBS).total());
  }

  /** A GET for each 2 MiB. */
  private static double lookupGets() {
    return 0.1 * (10 + 4 * 2);
  }

  /** Each of 11 days has a marker, four entries, and two collections of 8 PUTs and 9 LISTs. */
  private static double upkeepPuts(int daysWithDeaths) {
    return 11 * (1 + 4 * 1.02 + 2 * (8 + 9)) + 6 * daysWithDeaths;
  }

  private static double upkeepGets() {
    return 11 * (16 + 2 * 35);
  }

  private static Settings settings(boolean tiering) throws IOException {
    return CostModel.settings(PRICES, tiering);
  }

  /** In the order of {@link Item}. */
  private static void assertItems(Bill bill, double... dollars) {
    assertThat(Arrays.stream(Item.values()).mapToDouble(bill::of).toArray())
        .containsExactly(dollars, within(1e-9));
  }
}
