package io.packfs.hadoop;

import io.packfs.client.PackOutput;
import io.packfs.client.Volume;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.EnumSet;
import org.apache.hadoop.fs.CreateFlag;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileSystem.Statistics;

/** Opens files for writing. The umask is already out of each mode. */
final class Outputs {
  private final Volume client;
  private final VolumeCalls calls;
  private final Usage usage;
  private final Statistics statistics;

  Outputs(Volume client, VolumeCalls calls, Usage usage, Statistics statistics) {
    this.client = client;
    this.calls = calls;
    this.usage = usage;
    this.statistics = statistics;
  }

  /** Creates or appends, as the flags say. */
  FSDataOutputStream open(String name, int mode, EnumSet<CreateFlag> flags, boolean makeParents)
      throws IOException {
    CreateFlag.validate(flags);
    boolean mayCreate = flags.contains(CreateFlag.CREATE);
    boolean durable = flags.contains(CreateFlag.SYNC_BLOCK);
    if (flags.contains(CreateFlag.APPEND)) {
      try {
        calls.status(name); // Unlike an append, it does not find a path that lies beneath a file.
        return append(name, durable);
      } catch (FileNotFoundException absent) {
        if (!mayCreate) {
          throw absent;
        }
      }
    } else if (!mayCreate) {
      calls.get(Operation.OVERWRITE, name, client::status); // Throws if there is no such file.
    }
    return create(name, mode, flags.contains(CreateFlag.OVERWRITE), makeParents, durable);
  }

  FSDataOutputStream create(
      String name, int mode, boolean overwrite, boolean makeParents, boolean durable)
      throws IOException {
    PackOutput output =
        calls.get(
            Operation.CREATE, name, file -> client.create(file, mode, overwrite, makeParents));
    return stream(output, name, durable);
  }

  FSDataOutputStream append(String name, boolean durable) throws IOException {
    return stream(calls.get(Operation.APPEND, name, client::append), name, durable);
  }

  private FSDataOutputStream stream(PackOutput output, String name, boolean durable) {
    HadoopOutput counted = new HadoopOutput(output, name, usage, durable ? client : null);
    return new FSDataOutputStream(counted, statistics, output.startOffset());
  }
}
