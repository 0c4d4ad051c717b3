package io.packfs.table;

import java.io.IOException;

class PortableTableTest extends TableContract {
  @Override
  Table open() throws IOException {
    return new PortableTable(directory);
  }
}
