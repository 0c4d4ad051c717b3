package io.packfs.master.checkpoint;

import io.packfs.format.PagePointer;
import io.packfs.table.Row;
import java.io.IOException;
import java.util.List;

/** A way to get a page's rows, which are sorted. */
public interface Pages {
  List<Row> rows(PagePointer page) throws IOException;
}
