package io.packfs.engines;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;

/** Takes a URL and statements, prints each row's first column, and halts as a kill would. */
final class JdbcMain {
  private JdbcMain() {}

  public static void main(String[] args) {
    try {
      Connection connection = DriverManager.getConnection(args[0]);
      for (String sql : List.of(args).subList(1, args.length)) {
        Statement statement = connection.createStatement();
        if (statement.execute(sql)) {
          for (ResultSet rows = statement.getResultSet(); rows.next(); ) {
            System.out.println("row " + rows.getString(1));
          }
        }
      }
      Runtime.getRuntime().halt(0);
    } catch (SQLException | RuntimeException | LinkageError e) {
      System.err.println(e + ", caused by " + e.getCause());
      Runtime.getRuntime().halt(1);
    }
  }
}
