package io.packfs.flink;

import com.google.common.io.ByteArrayDataInput;
import com.google.common.io.ByteArrayDataOutput;
import com.google.common.io.ByteStreams;
import java.io.IOException;
import org.apache.flink.core.fs.RecoverableWriter;
import org.apache.flink.core.io.SimpleVersionedSerializer;

/** A hidden file, the name that it will get, and how much of it a checkpoint covers. */
final class Draft implements RecoverableWriter.ResumeRecoverable {
  final String path;
  final String target;
  final long length;

  Draft(String path, String target, long length) {
    this.path = path;
    this.target = target;
    this.length = length;
  }

  /** Its bytes are stored in users' savepoints, so a change needs a new version. */
  static final class Serializer<T extends RecoverableWriter.CommitRecoverable>
      implements SimpleVersionedSerializer<T> {
    private final Class<T> type;

    Serializer(Class<T> type) {
      this.type = type;
    }

    @Override
    public int getVersion() {
      return 1;
    }

    @Override
    public byte[] serialize(T recoverable) {
      Draft draft = (Draft) recoverable;
      ByteArrayDataOutput out = ByteStreams.newDataOutput();
      out.writeUTF(draft.path);
      out.writeUTF(draft.target);
      out.writeLong(draft.length);
      return out.toByteArray();
    }

    @Override
    public T deserialize(int version, byte[] bytes) throws IOException {
      if (version != getVersion()) {
        throw new IOException(
            "A later release of PackFS wrote this checkpoint. Upgrade packfs.jar.");
      }
      ByteArrayDataInput in = ByteStreams.newDataInput(bytes);
      return type.cast(new Draft(in.readUTF(), in.readUTF(), in.readLong()));
    }
  }
}
