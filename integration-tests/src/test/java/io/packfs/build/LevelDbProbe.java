package io.packfs.build;

import io.packfs.table.Key;
import io.packfs.table.Row;
import io.packfs.table.Table;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.fusesource.leveldbjni.JniDBFactory;
import org.iq80.leveldb.DB;
import org.iq80.leveldb.Options;

/** A process that stores a value in a table and, if asked, in LevelDB as Spark opens it. */
final class LevelDbProbe {
  private static final byte[] VALUE = {42};

  private LevelDbProbe() {}

  public static void main(String[] args) throws IOException {
    try (Table table = Table.open(Path.of(args[0], "ours"))) {
      Key key = Key.of('k', 1);
      table.write(List.of(new Row(key, VALUE)));
      System.out.println(table.getClass().getSimpleName() + " read " + table.get(key)[0]);
    }
    if (Boolean.getBoolean("engine")) {
      try (DB db = JniDBFactory.factory.open(Path.of(args[0], "theirs").toFile(), new Options())) {
        db.put(VALUE, VALUE);
        System.out.println("The engine read " + db.get(VALUE)[0]);
      }
    }
  }
}
