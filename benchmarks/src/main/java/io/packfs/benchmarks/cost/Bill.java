package io.packfs.benchmarks.cost;

import io.packfs.config.Tariff;
import java.util.EnumMap;
import java.util.Map;

/** Dollars, by what they paid for. */
final class Bill {
  enum Item {
    STORAGE("Storage"),
    PUTS("PUT, LIST"),
    GETS("GET"),
    RETRIEVAL("Retrieval"),
    EARLY_DELETION("Early deletion");

    final String title;

    Item(String title) {
      this.title = title;
    }
  }

  private final Map<Item, Double> dollars = new EnumMap<>(Item.class);

  void store(Tariff tariff, double bytes, double days) {
    add(Item.STORAGE, tariff.storing(bytes, days));
  }

  /** A LIST, and a move by a lifecycle rule, cost as much as a PUT. */
  void put(Tariff tariff, double puts) {
    add(Item.PUTS, tariff.putting(puts));
  }

  void read(Tariff tariff, double bytes, double gets) {
    add(Item.GETS, tariff.reading(0, gets));
    add(Item.RETRIEVAL, tariff.reading(bytes, 0));
  }

  void delete(Tariff tariff, double bytes, double ageDays) {
    add(Item.EARLY_DELETION, tariff.deleting(bytes, ageDays));
  }

  void add(Item item, double amount) {
    dollars.merge(item, amount, Double::sum);
  }

  void add(Bill other) {
    for (Item item : Item.values()) {
      add(item, other.of(item));
    }
  }

  double of(Item item) {
    return dollars.getOrDefault(item, 0.0);
  }

  double total() {
    return dollars.values().stream().mapToDouble(Double::doubleValue).sum();
  }
}
