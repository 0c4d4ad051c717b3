package io.packfs.hadoop;

import io.packfs.client.PackClient;
import io.packfs.client.PackOutput;
import io.packfs.error.PackException;
import java.io.IOException;
import java.io.OutputStream;
import org.apache.hadoop.fs.StreamCapabilities;
import org.apache.hadoop.fs.Syncable;
import org.jspecify.annotations.Nullable;

/** A file being written, with the interfaces that {@code FSDataOutputStream} looks for. */
final class HadoopOutput extends OutputStream implements Syncable, StreamCapabilities {
  private final PackOutput output;
  private final String path;
  private @Nullable PackClient syncAfterClose;

  HadoopOutput(PackOutput output, String path) {
    this.output = output;
    this.path = path;
  }

  long startOffset() {
    return output.startOffset();
  }

  /** Makes the close a barrier, for a caller who asked that closed files be on disk. */
  void syncAfterClose(PackClient client) {
    syncAfterClose = client;
  }

  @Override
  public void write(int value) throws IOException {
    try {
      output.write(value);
    } catch (PackException e) {
      throw HdfsErrors.translate(e, path);
    }
  }

  @Override
  public void write(byte[] bytes, int offset, int length) throws IOException {
    try {
      output.write(bytes, offset, length);
    } catch (PackException e) {
      throw HdfsErrors.translate(e, path);
    }
  }

  @Override
  public void hflush() throws IOException {
    try {
      output.hflush();
    } catch (PackException e) {
      throw HdfsErrors.translate(e, path);
    }
  }

  @Override
  public void hsync() throws IOException {
    try {
      output.hsync();
    } catch (PackException e) {
      throw HdfsErrors.translate(e, path);
    }
  }

  @Override
  public void close() throws IOException {
    try {
      output.close();
      if (syncAfterClose != null) {
        syncAfterClose.sync();
        syncAfterClose = null;
      }
    } catch (PackException e) {
      throw HdfsErrors.translate(e, path);
    }
  }

  @Override
  @SuppressWarnings("deprecation") // HBase and Flink still ask for HFLUSH.
  public boolean hasCapability(String capability) {
    return HSYNC.equalsIgnoreCase(capability) || HFLUSH.equalsIgnoreCase(capability);
  }

  @Override
  public String toString() {
    return "PackFS output to " + path;
  }
}
