package io.packfs.flink;

import io.packfs.client.PackOutput;
import io.packfs.client.Volume;
import io.packfs.error.PackException.Kind;
import io.packfs.protocol.Inode;
import io.packfs.protocol.Rename.OnExisting;
import java.io.IOException;
import java.util.UUID;
import org.apache.flink.core.fs.Path;
import org.apache.flink.core.fs.RecoverableFsDataOutputStream;
import org.apache.flink.core.fs.RecoverableFsDataOutputStream.Committer;
import org.apache.flink.core.fs.RecoverableWriter;
import org.apache.flink.core.io.SimpleVersionedSerializer;

/**
 * Writes under a hidden name. After a failure it cuts that file back to the checkpoint's length.
 */
final class ResumableFiles implements RecoverableWriter {
  private final Volume volume;

  ResumableFiles(Volume strict) {
    this.volume = strict;
  }

  @Override
  public RecoverableFsDataOutputStream open(Path target) throws IOException {
    String hidden = "." + target.getName() + ".inprogress." + UUID.randomUUID();
    String path = FlinkVolume.nameOf(new Path(target.getParent(), hidden));
    return new Stream(
        FlinkVolume.create(volume, path, false), new Draft(path, FlinkVolume.nameOf(target), 0));
  }

  @Override
  public RecoverableFsDataOutputStream recover(ResumeRecoverable resumable) throws IOException {
    Draft draft = (Draft) resumable;
    cutBack(draft);
    return new Stream(volume.append(draft.path), draft);
  }

  @Override
  public Committer recoverForCommit(CommitRecoverable committable) {
    return new Publisher((Draft) committable);
  }

  private void cutBack(Draft draft) throws IOException {
    if (volume.status(draft.path).getState() == Inode.State.LOST) {
      volume.cutLostEnd(draft.path);
    }
    volume.recoverLease(draft.path);
    volume.truncate(draft.path, draft.length); // It fails if the file is shorter.
  }

  @Override
  public boolean supportsResume() {
    return true;
  }

  @Override
  public boolean requiresCleanupOfRecoverableState() {
    return false;
  }

  @Override
  public boolean cleanupRecoverableState(ResumeRecoverable resumable) {
    return false;
  }

  @Override
  public SimpleVersionedSerializer<CommitRecoverable> getCommitRecoverableSerializer() {
    return new Draft.Serializer<>(CommitRecoverable.class);
  }

  @Override
  public SimpleVersionedSerializer<ResumeRecoverable> getResumeRecoverableSerializer() {
    return new Draft.Serializer<>(ResumeRecoverable.class);
  }

  private final class Stream extends RecoverableFsDataOutputStream {
    private final FlinkOutput output;
    private final Draft start;

    Stream(PackOutput output, Draft start) {
      this.output = new FlinkOutput(output);
      this.start = start;
    }

    @Override
    public ResumeRecoverable persist() throws IOException {
      sync();
      return soFar();
    }

    @Override
    public Committer closeForCommit() throws IOException {
      close();
      return new Publisher(soFar());
    }

    private Draft soFar() {
      return new Draft(start.path, start.target, getPos());
    }

    @Override
    public long getPos() {
      return output.getPos();
    }

    @Override
    public void write(int value) throws IOException {
      output.write(value);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
      output.write(bytes, offset, length);
    }

    @Override
    public void flush() {}

    @Override
    public void sync() throws IOException {
      output.sync();
    }

    @Override
    public void close() throws IOException {
      output.close();
    }
  }

  private final class Publisher implements Committer {
    private final Draft draft;

    Publisher(Draft draft) {
      this.draft = draft;
    }

    @Override
    public void commit() throws IOException {
      Inode file = volume.status(draft.path);
      if (file.getState() != Inode.State.CLOSED || file.getLength() != draft.length) {
        cutBack(draft);
      }
      volume.rename(draft.path, draft.target, OnExisting.REPLACE);
    }

    /** A draft that is gone was published before the failure. */
    @Override
    public void commitAfterRecovery() throws IOException {
      if (Kind.NOT_FOUND.emptyIfThrown(() -> volume.status(draft.path)).isPresent()) {
        commit();
      }
    }

    @Override
    public CommitRecoverable getRecoverable() {
      return draft;
    }
  }
}
