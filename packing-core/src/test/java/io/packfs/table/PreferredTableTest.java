package io.packfs.table;

import java.io.IOException;

/** The native table, wherever its library loads. */
class PreferredTableTest extends TableContract {
  @Override
  Table open() throws IOException {
    return Table.open(directory);
  }
}
