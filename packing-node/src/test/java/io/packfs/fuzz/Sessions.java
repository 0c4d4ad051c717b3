package io.packfs.fuzz;

import com.google.protobuf.ByteString;
import io.packfs.blob.BlobLayout;
import io.packfs.blob.Checksums;
import io.packfs.blob.Chunk;
import io.packfs.blob.Extent;
import io.packfs.blob.PushedBlob;
import io.packfs.blob.Write;
import io.packfs.client.PackOutput;
import io.packfs.client.SmallFile;
import io.packfs.client.Volume;
import io.packfs.config.Hints;
import io.packfs.config.StorageClass;
import io.packfs.protocol.CallContext;
import io.packfs.protocol.Calls;
import io.packfs.protocol.Collect;
import io.packfs.protocol.Commit;
import io.packfs.protocol.Create;
import io.packfs.protocol.Delete;
import io.packfs.protocol.Heartbeat;
import io.packfs.protocol.MarkSynced;
import io.packfs.protocol.Rename;
import io.packfs.protocol.Renewal;
import io.packfs.protocol.RequestId;
import io.packfs.protocol.Snapshot;
import io.packfs.protocol.WorkerInfo;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Short runs of a real client, whose requests, spool and log are the seeds of other targets. */
final class Sessions {
  private interface Session {
    void run(Volume client, Rig rig) throws IOException;
  }

  private static final List<Session> ALL =
      List.of(
          Sessions::writeAndRead,
          Sessions::splice,
          Sessions::editNames,
          Sessions::keepUp,
          Sessions::actAsAnotherProcess,
          (client, rig) -> new Tour(client).change("/lost-with-its-spool"),
          (client, rig) -> new Tour(client).change("/many-extents"));

  private Sessions() {}

  /** A rig for each session, killed at its end. */
  static List<Rig> record() throws IOException {
    List<Rig> rigs = new ArrayList<>();
    for (Session session : ALL) {
      Rig rig = new Rig();
      session.run(rig.restart(), rig);
      rig.kill();
      rigs.add(rig);
    }
    return rigs;
  }

  private static Create create(String path) {
    return Create.newBuilder().setPath(path).setOwner("ann").setMakeParents(true).build();
  }

  private static void writeAndRead(Volume client, Rig rig) throws IOException {
    try (PackOutput out = client.create("/new/file", 0644, false, true)) {
      out.write(new byte[] {1, 2, 3});
      out.hflush();
      out.write(4);
    }
    new Tour(client).read("/new/file");
    Extent extent = client.status("/new/file").getExtents(0);
    rig.call(Calls.LOCATE, extent);
    client.put(List.of(new SmallFile("/new/put", 0644, new byte[] {5}).ifAbsent()));
  }

  private static void splice(Volume client, Rig rig) throws IOException {
    client.concat("/appended", List.of("/many-extents", "/empty"));
    client.truncate("/appended", 200);
    client.append("/appended").close();
    client.truncate("/large", 129 << 10);
  }

  private static void editNames(Volume client, Rig rig) throws IOException {
    client.makeDirectory("/a/d", 0755, false);
    client.create("/a/d/open", 0644, false, true);
    client.rename("/a/d", "/e", Rename.OnExisting.FAIL);
    client.setOwner("/e", "bo", null);
    client.setExtendedAttribute("/e", "user.a", ByteString.EMPTY.toByteArray(), true, false);
    client.extendedAttributes("/e");
    client.list("/", "a");
    // A client would wait for the journal, which no thread writes here.
    rig.call(Calls.DELETE, Delete.newBuilder().setPath("/a").setRecursive(true).build());
    client.losses(true);
  }

  /** With no background threads, a collection is only queued, and a new snapshot times out. */
  private static void keepUp(Volume client, Rig rig) throws IOException {
    client.setExtendedAttribute(
        "/a",
        Hints.ATTRIBUTE,
        ByteString.copyFromUtf8("life=30d,reads=0.5").toByteArray(),
        true,
        false);
    client.create("/a/hinted", 0644, false, true).close();
    new Tour(client).read("/kept/.snapshot/renamed/deleted");
    rig.call(Calls.FIND_FILE, client.status("/kept/twin-1").getId());
    client.renameSnapshot("/kept", "renamed", "again");
    client.deleteSnapshot("/kept", "again");
    Collect.Builder collect = Collect.newBuilder().setRun(1).setDedup(true);
    collect.putSettings("gc.grace", "0s").putSettings("gc.horizon", "30d");
    rig.call(Calls.COLLECT, collect.build());
    Snapshot.Builder snapshot = Snapshot.newBuilder().setDirectory("/a").setName("new");
    Tour.attempt(() -> rig.call(Calls.CREATE_SNAPSHOT, snapshot.build()));
  }

  private static void actAsAnotherProcess(Volume client, Rig rig) throws IOException {
    CallContext from = new CallContext(11);
    from.id = RequestId.newBuilder().setLane(1).setSequence(1).setRetry(true).build();
    Write write = rig.call(Calls.CREATE, create("/remote"), from).getWrite();
    from.id = null;
    rig.call(Calls.EXTEND_WITH_SLICE, push(rig, write, 0), from);
    rig.call(Calls.MARK_SYNCED, MarkSynced.newBuilder().setWrite(write).setLength(3).build(), from);
    for (int offset : new int[] {6, 3}) {
      rig.call(Calls.ADOPT_BLOB, push(rig, write, offset));
      rig.call(
          Calls.HEARTBEAT,
          Heartbeat.newBuilder()
              .setWorker(WorkerInfo.newBuilder().setId(8))
              .setEmptied(true)
              .build());
    }
    rig.call(Calls.DISCARD, write, from);
    rig.call(Calls.RENEW, Renewal.newBuilder().setKeeps(true).build(), from);
    Tour.attempt(() -> rig.call(Calls.LEAVE, true, from));
    Tour.attempt(
        () -> rig.call(Calls.COMMIT, Commit.newBuilder().setPath("/").setSince(1).build()));
  }

  private static PushedBlob push(Rig rig, Write write, int offset) throws IOException {
    ByteString bytes = ByteString.copyFromUtf8("abc");
    Chunk chunk =
        Chunk.newBuilder().setWrite(write).setExtent(Checksums.describe(offset, bytes)).build();
    return BlobLayout.push(
        rig.bucket, 8, offset, List.of(chunk), StorageClass.STANDARD, bytes::newInput);
  }
}
