package io.packfs.master.namespace;

import java.io.IOException;

/** Work that sees the table at one moment. */
public interface Call<T> {
  T run(Transaction txn) throws IOException;

  /** Work with no result. */
  interface Action extends Call<Boolean> {
    void apply(Transaction txn) throws IOException;

    @Override
    default Boolean run(Transaction txn) throws IOException {
      apply(txn);
      return true;
    }
  }

  /** Runs each call against the table as it is then. Long work takes many short calls. */
  interface Runner {
    <T> T run(Call<T> call) throws IOException;
  }
}
