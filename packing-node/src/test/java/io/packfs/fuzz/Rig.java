package io.packfs.fuzz;

import io.packfs.client.BlobCache;
import io.packfs.client.Session;
import io.packfs.client.Volume;
import io.packfs.client.WriteMemory;
import io.packfs.config.Settings;
import io.packfs.error.LastFailure;
import io.packfs.fixture.Fixture;
import io.packfs.format.Holder;
import io.packfs.format.JournalEntry;
import io.packfs.format.VolumeContext;
import io.packfs.format.VolumeObject;
import io.packfs.master.Master;
import io.packfs.master.journal.Checkpoint;
import io.packfs.master.journal.CheckpointView;
import io.packfs.master.journal.Journal;
import io.packfs.master.namespace.ExtentUses;
import io.packfs.master.namespace.Rows;
import io.packfs.protocol.Call;
import io.packfs.protocol.CallContext;
import io.packfs.protocol.Request;
import io.packfs.protocol.Service;
import io.packfs.protocol.WorkerInfo;
import io.packfs.repair.DryRepairs;
import io.packfs.store.RequestCounts;
import io.packfs.table.Key;
import io.packfs.table.Row;
import io.packfs.table.ScratchTable;
import io.packfs.testkit.MemoryStore;
import io.packfs.worker.Worker;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;

/** A real master, worker and client on a copy of the fixture. */
final class Rig implements Service {
  static final Path MASTER = Path.of("/slot/master");
  static final Path WORKER = Path.of("/slot/worker");
  static final long WORKER_ID = 7;
  static final long CLIENT_ID = 9;

  private static final Holder SELF =
      Holder.newBuilder().setSlotId(WORKER_ID).setBootId("boot").setClient(CLIENT_ID).build();
  private static Settings settings;
  private static NavigableMap<String, byte[]> fixture;

  final MemoryStore bucket = new MemoryStore();
  final StillEnvironment env = new StillEnvironment();
  final List<Request> requests = new ArrayList<>();
  private Master master;
  private Worker worker;

  Rig() throws IOException {
    if (fixture == null) {
      fixture = Fixture.named("format-1").objects();
      settings =
          Settings.of(
              "fuzz",
              Map.of(
                  "fs.pack.store",
                  "/unused/store",
                  "fs.pack.state.dir",
                  "/unused/state",
                  "fs.pack.timeout",
                  "10ms"));
    }
    bucket.under("").putAll(fixture);
  }

  /** Kills the roles if they run, and starts them on the same disk. */
  Volume restart() throws IOException {
    kill();
    VolumeContext volume = open();
    JournalEntry head = new Journal(bucket, volume.identity.getId()).head();
    master = Master.claim(volume, head, SELF, MASTER).orElseThrow();
    worker = Worker.start(volume, WORKER_ID, WORKER, master.calls());
    WorkerInfo info = WorkerInfo.newBuilder().setId(WORKER_ID).build();
    master.open(
        new Master.OwnWorker(info, worker::load, worker::hurry, () -> {}, worker::setTakesWrites),
        Duration.ZERO);
    Session connection =
        new Session(volume, this, CLIENT_ID, new BlobCache(0, env), new WriteMemory(1 << 20, env));
    return new Volume(connection.membership(settings, wrote -> {}));
  }

  private VolumeContext open() throws IOException {
    return new VolumeContext(
        settings, bucket, VolumeObject.open(bucket), env, new LastFailure(), new RequestCounts());
  }

  void check() throws IOException {
    DryRepairs.check(bucket, emptyTable(), env);
  }

  void salvage() throws IOException {
    DryRepairs.salvage(bucket, emptyTable(), env);
  }

  private ScratchTable emptyTable() throws IOException {
    return new ScratchTable(env.disk, Path.of("/repair"));
  }

  /** Walks the newest checkpoint, as a collection does. */
  void takeCensus() throws IOException {
    Checkpoint newest = Checkpoint.read(bucket, bucket.under(Checkpoint.MANIFESTS).lastKey());
    CheckpointView table = new CheckpointView(newest, open());
    ExtentUses uses = new ExtentUses(table);
    for (Row entry : table.scan(Key.of(Rows.ENTRY), Key.of(Rows.ENTRY), Integer.MAX_VALUE)) {
      uses.forEachUse(entry, use -> {});
    }
  }

  void kill() throws IOException {
    try (Master oldMaster = master;
        Worker oldWorker = worker) {
      master = null;
      worker = null;
    }
  }

  @Override
  public <Q, A> A call(Call<Q, A> call, Q question, CallContext context) throws IOException {
    requests.add(call.toRequest(question, context));
    boolean forWorker =
        call.is(Call.Trait.TO_WRITERS_WORKER) || call.is(Call.Trait.TO_EXTENTS_WORKER);
    return (forWorker ? worker : master.calls()).call(call, question, context);
  }
}
