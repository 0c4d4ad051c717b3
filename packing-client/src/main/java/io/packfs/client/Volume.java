package io.packfs.client;

import static io.packfs.protocol.Calls.NONE;

import com.google.protobuf.ByteString;
import io.packfs.api.SafetyRule;
import io.packfs.blob.Attributes;
import io.packfs.blob.Blocks;
import io.packfs.blob.Extent;
import io.packfs.config.Account;
import io.packfs.config.Keys;
import io.packfs.config.Keys.Durability;
import io.packfs.config.Settings;
import io.packfs.error.PackException;
import io.packfs.error.PackException.Kind;
import io.packfs.format.VolumeContext;
import io.packfs.protocol.Activity;
import io.packfs.protocol.Call;
import io.packfs.protocol.Calls;
import io.packfs.protocol.Collect;
import io.packfs.protocol.CollectReport;
import io.packfs.protocol.Concat;
import io.packfs.protocol.Contents;
import io.packfs.protocol.Create;
import io.packfs.protocol.Delete;
import io.packfs.protocol.Inode;
import io.packfs.protocol.LossReport;
import io.packfs.protocol.MakeDirectory;
import io.packfs.protocol.Rename;
import io.packfs.protocol.Service;
import io.packfs.protocol.SetAttributes;
import io.packfs.protocol.SetExtendedAttribute;
import io.packfs.protocol.Snapshot;
import io.packfs.store.RequestCounts;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One user's door to a volume, under every adapter. Paths are absolute and normalized. Thread-safe.
 *
 * <p>A change is atomic, and every client sees it once its call returns. It is in the bucket after
 * the next barrier: {@link #sync}, {@link #commit} or {@link #close}. A call that fails as {@code
 * UNAVAILABLE}, or is interrupted, may still have taken effect. Any other failure changes nothing,
 * unless the method says so.
 *
 * <p>An empty store may be a mistyped one, so only a call that writes makes the volume.
 */
public final class Volume implements Closeable {
  private static final Logger LOG = LoggerFactory.getLogger(Volume.class);
  private static final String ROOT = "/";

  private final Membership membership;
  private final String user;

  /** It acts for this process's account. */
  public Volume(Membership membership) {
    this(membership, Account.name());
  }

  private Volume(Membership membership, String user) {
    this.membership = membership;
    this.user = user;
  }

  /** A door for looking at a volume through these calls. It holds nothing, and needs no close. */
  public static Volume viewOf(VolumeContext volume, Service calls) {
    Session session =
        new Session(
            volume,
            calls,
            0,
            new BlobCache(0, volume.env),
            new WriteMemory(WriteMemory.LARGEST_PAGE_BYTES, volume.env));
    return new Volume(session.membership(volume.settings, wrote -> {}));
  }

  /** A door to an empty store, through which nothing makes a volume. */
  public static Volume absent(Settings settings) {
    return new Volume(
        new Membership(settings) {
          @Override
          public @Nullable Session join(boolean makeVolume) {
            return null;
          }

          @Override
          public void release(boolean wrote) {}

          @Override
          public RequestCounts requests() {
            return new RequestCounts();
          }
        });
  }

  /** The same door for another user, who owns what it makes. Closing either closes both. */
  public Volume as(String other) {
    return new Volume(membership, other);
  }

  public VolumeObjects objects() {
    return new VolumeObjects(this, user);
  }

  /**
   * Before its first change. This process then changes nothing but {@link #objects} and uploads.
   */
  public void serveAsGateway() throws IOException {
    session().identity.isGateway = true;
  }

  // Looking

  /** The root exists even with no volume: engines climb to it from a path before they write. */
  public Inode status(String path) throws IOException {
    if (exists()) {
      return session().call(Calls.STATUS, path);
    }
    membership.absenceUnexplained = true;
    if (!path.equals(ROOT)) {
      throw Kind.NOT_FOUND.failure("No such file or directory: %s. %s", path, absence());
    }
    Attributes.Builder attributes =
        Attributes.newBuilder().setOwner(Account.name()).setGroup("supergroup").setMode(0755);
    return Inode.newBuilder().setDirectory(true).setAttributes(attributes).build();
  }

  /** A file lists itself, with an empty name. */
  public Children list(String path) throws IOException {
    return list(path, "");
  }

  /** Only the children whose names follow {@code after}. */
  public Children list(String path, String after) throws IOException {
    return new Children(session(), path, after);
  }

  public PackInput open(String path) throws IOException {
    return open(path, session().call(Calls.STATUS, path));
  }

  /** Opens a file as it was when its status was {@code known}, with no call to the master. */
  public PackInput open(String path, Inode known) throws IOException {
    return session().openInput(path, known);
  }

  /** Some of a file's extents, from the one at {@code offset}. None if it has shrunk or gone. */
  public List<Extent> extents(Inode file, long offset) throws IOException {
    List<Extent> own = new ArrayList<>(file.getExtentsList());
    own.removeIf(extent -> Blocks.end(extent) <= offset);
    return own.isEmpty() && offset < file.getLength()
        ? FileExtents.page(session(), file.getId(), offset)
        : own;
  }

  public Map<String, byte[]> extendedAttributes(String path) throws IOException {
    Map<String, byte[]> all = new TreeMap<>();
    session()
        .call(Calls.EXTENDED_ATTRIBUTES, path)
        .getValuesMap()
        .forEach((name, value) -> all.put(name, value.toByteArray()));
    return all;
  }

  // Writing

  /** The name shows at once. If the stream fails, the file ends at its last acknowledged byte. */
  public PackOutput create(String path, int mode, boolean overwrite, boolean makeParents)
      throws IOException {
    Session session = writing(true);
    Create create =
        Create.newBuilder()
            .setPath(path)
            .setOwner(user)
            .setMode(NewMode.masked(mode))
            .setUmasked(NewMode.umasked(mode))
            .setOverwrite(overwrite)
            .setMakeParents(makeParents)
            .build();
    if (overwrite) {
      session.commits.checkBeforeRemoving(path);
    }
    return session.openOutput(this, path, Calls.CREATE, create);
  }

  public PackOutput append(String path) throws IOException {
    return writing(false).openOutput(this, path, Calls.APPEND, path);
  }

  /**
   * Writes whole files and their parents, many to a message. Each file appears at once or not at
   * all, and no file's refusal holds another back. Its parents may be made either way. If this
   * throws, any of them may have been put. Make a job's staging first, and put its marker alone.
   *
   * @return why each file that was refused was, by its path
   */
  public Map<String, PackException> put(List<SmallFile> files) throws IOException {
    Session session = writing(true);
    boolean commits = false;
    for (SmallFile file : files) {
      commits |= session.commits.checkBeforePut(file.put.getPath());
    }
    Map<String, PackException> refusals = new PutBatches(session, user).put(files);
    changed(commits);
    return refusals;
  }

  /** The most bytes that {@link #put} takes for one file. */
  public int largestPutBytes() throws IOException {
    return session().largestPutBytes;
  }

  /** Shortens a closed file. A barrier comes first if the bytes to cut are still buffered. */
  public void truncate(String path, long length) throws IOException {
    Truncation.run(writing(false), path, length);
    changed(false);
  }

  /**
   * Closes a file at its last acknowledged byte, whoever writes it, and fails that stream's later
   * calls. Others will rely on where the file ends, so this is a barrier.
   */
  public void recoverLease(String path) throws IOException {
    writing(false).call(Calls.RECOVER_LEASE, path);
    changed(true);
  }

  /** Appends closed files to another and deletes them, in one step that copies no bytes. */
  public void concat(String target, List<String> sources) throws IOException {
    change(Calls.CONCAT, Concat.newBuilder().setTarget(target).addAllSources(sources).build());
  }

  // Names and attributes

  public void makeDirectory(String path, int mode, boolean makeParents) throws IOException {
    Session session = writing(true);
    session.commits.noteArrival(path);
    MakeDirectory make =
        MakeDirectory.newBuilder()
            .setPath(path)
            .setOwner(user)
            .setMode(NewMode.masked(mode))
            .setUmasked(NewMode.umasked(mode))
            .setMakeParents(makeParents)
            .build();
    session.commits.beginJobs(path, session.call(Calls.MAKE_DIRECTORY, make));
    changed(false);
  }

  /**
   * One that commits is a barrier, and may throw {@link UnknownOutcomeException}. So that no crash
   * undoes it, renaming or deleting a directory that is in the bucket waits for the bucket too.
   */
  public void rename(String source, String target, Rename.OnExisting onExisting)
      throws IOException {
    rename(
        Rename.newBuilder().setSource(source).setTarget(target).setOnExisting(onExisting).build());
  }

  public void rename(Rename rename) throws IOException {
    if (!writing(false).commits.rename(rename)) {
      changed(false);
    }
  }

  /**
   * Returns false if there was nothing to delete, or the path is the root. Deleting a job's staging
   * directory commits the job: the directory goes even if that commit fails.
   */
  public boolean delete(String path, boolean recursive) throws IOException {
    return exists() && delete(Delete.newBuilder().setPath(path).setRecursive(recursive));
  }

  /** Null keeps the present one. */
  public void setOwner(String path, @Nullable String owner, @Nullable String group)
      throws IOException {
    SetAttributes.Builder set = SetAttributes.newBuilder();
    Optional.ofNullable(owner).ifPresent(set::setOwner);
    Optional.ofNullable(group).ifPresent(set::setGroup);
    setAttributes(path, set);
  }

  public void setMode(String path, int mode) throws IOException {
    setAttributes(path, SetAttributes.newBuilder().setMode(mode));
  }

  /** Null keeps the present one. */
  public void setTimes(String path, @Nullable Long modifiedMillis, @Nullable Long accessedMillis)
      throws IOException {
    SetAttributes.Builder set = SetAttributes.newBuilder();
    Optional.ofNullable(modifiedMillis).ifPresent(set::setModifiedMillis);
    Optional.ofNullable(accessedMillis).ifPresent(set::setAccessedMillis);
    setAttributes(path, set);
  }

  /** A null value removes the attribute. */
  public void setExtendedAttribute(
      String path, String name, byte @Nullable [] value, boolean mayCreate, boolean mayReplace)
      throws IOException {
    SetExtendedAttribute.Builder set =
        SetExtendedAttribute.newBuilder()
            .setPath(path)
            .setName(name)
            .setMayCreate(mayCreate)
            .setMayReplace(mayReplace);
    if (value != null) {
      set.setValue(ByteString.copyFrom(value));
    }
    writing(path.equals(ROOT));
    change(Calls.SET_EXTENDED_ATTRIBUTE, set.build());
  }

  /** Returns once the snapshot is in the bucket. Fails if a file beneath the directory is lost. */
  public void createSnapshot(String directory, String name) throws IOException {
    writing(directory.equals(ROOT)).call(Calls.CREATE_SNAPSHOT, snapshot(directory, name).build());
    keepSnapshot();
  }

  @SafetyRule("making a snapshot is a barrier")
  private void keepSnapshot() throws IOException {
    changed(true);
  }

  public void renameSnapshot(String directory, String name, String newName) throws IOException {
    change(Calls.RENAME_SNAPSHOT, snapshot(directory, name).setNewName(newName).build());
  }

  public void deleteSnapshot(String directory, String name) throws IOException {
    change(Calls.DELETE_SNAPSHOT, snapshot(directory, name).build());
  }

  // Barriers and losses

  /** Returns once all that was acknowledged is in the bucket. Fails if its own may be lost. */
  public void sync() throws IOException {
    Session session = find(false);
    if (session != null) {
      session.barrier();
      checkNoLossSinceFirstWrite(session);
    }
  }

  @SafetyRule("a loss outlives its blame for those who wrote before it")
  private void checkNoLossSinceFirstWrite(Session session) throws PackException {
    PackException loss = session.unsynced.outlived();
    if (membership.wrote && loss != null && !loss.equals(membership.lossBeforeWrites)) {
      throw loss.again();
    }
  }

  /** A barrier that also fails if a loss since this process joined bears on the path. */
  public void commit(String path) throws IOException {
    Commits commits = session().commits;
    commits.check(commits.jobs.ofOutput(path).toBuilder().setForOthers(true).build(), path);
  }

  /** A log in this directory will name only what is written from now on, or is committed. */
  public void beginLog(String directory) throws IOException {
    session().commits.jobs.logBegan(directory, session().call(Calls.PING, NONE));
  }

  /** What is lost and not yet accepted. With {@code accept}, it is accepted from now on. */
  public LossReport losses(boolean accept) throws IOException {
    return session().call(accept ? Calls.ACCEPT_LOSSES : Calls.LOSSES, NONE);
  }

  /** Ends a lost file at its first missing byte, which makes it readable. Returns its length. */
  public long cutLostEnd(String path) throws IOException {
    return change(Calls.CUT_LOST_END, path);
  }

  /** Returns false, and changes nothing, unless the path leads to this file and it is lost. */
  public boolean deleteIfLost(String path, long fileId) throws IOException {
    return delete(Delete.newBuilder().setPath(path).setLostFileId(fileId));
  }

  // The volume as a whole

  public boolean exists() throws IOException {
    return find(false) != null;
  }

  /** Says that the store holds no volume, with every invisible character of its name spelled. */
  public String absence() {
    return String.format(
        "%s holds no volume. The first write creates one. If there should be one, check %s.",
        membership.settings.store().toASCIIString(), membership.settings.keyOf(Keys.STORE));
  }

  /** Has the master collect now, under this process's settings for that, and waits for the end. */
  public CollectReport collect(Collect options, Consumer<CollectReport> progress)
      throws IOException {
    Collect run =
        options.toBuilder()
            .setRun(session().env.randomLong())
            .putAllSettings(membership.settings.givenForCollection())
            .build();
    CollectReport report = session().call(Calls.COLLECT, run);
    while (!report.getDone()) {
      progress.accept(report);
      report = session().call(Calls.COLLECT, run);
    }
    return report;
  }

  /** The size of the volume's blobs, dead bytes included. */
  public long storedBytes() throws IOException {
    return session().call(Calls.STORED_BYTES, NONE);
  }

  /** What the master is doing. It does not wake an idle one. */
  public Activity activity() throws IOException {
    return session().call(Calls.ACTIVITY, NONE);
  }

  /** The blobs, lost files and losses, at a cost that does not grow with the volume. */
  public Contents summary() throws IOException {
    return session().call(Calls.SUMMARY, NONE);
  }

  /** A count that began at most this long ago. Ask again until it is done. */
  public Contents contents(Duration mostAge) throws IOException {
    return session().call(Calls.CONTENTS, mostAge);
  }

  /** This process's requests to the volume's store. */
  public RequestCounts requests() {
    return membership.requests();
  }

  /** Closes the streams that are still open. If anything was changed, this is a barrier. */
  @Override
  public void close() throws IOException {
    if (membership.closed.compareAndSet(false, true)) {
      Session session = membership.joined;
      try (Closeable releasing = () -> membership.release(membership.wrote)) {
        if (session != null) {
          session.closeOutputs(output -> output.volume.membership.equals(membership));
        } else if (membership.absenceUnexplained) {
          LOG.warn("{}", absence());
        }
      }
      if (session != null) {
        checkNoLossSinceFirstWrite(session);
      }
    }
  }

  boolean isStrict() throws IOException {
    return membership.settings.get(Keys.DURABILITY) == Durability.STRICT
        || Objects.requireNonNull(find(false)).hostIsTask();
  }

  /** Follows each change. */
  void changed(boolean commits) throws IOException {
    if (commits || isStrict()) {
      Objects.requireNonNull(find(false)).barrier();
    }
  }

  private boolean delete(Delete.Builder delete) throws IOException {
    boolean deleted = writing(false).commits.delete(delete.build());
    changed(false);
    return deleted;
  }

  private void setAttributes(String path, SetAttributes.Builder set) throws IOException {
    writing(path.equals(ROOT));
    change(Calls.SET_ATTRIBUTES, set.setPath(path).build());
  }

  private static Snapshot.Builder snapshot(String directory, String name) {
    return Snapshot.newBuilder().setDirectory(directory).setName(name);
  }

  private <Q, A> A change(Call<Q, A> call, Q question) throws IOException {
    A answer = writing(false).call(call, question);
    changed(false);
    return answer;
  }

  Session writing(boolean makeVolume) throws IOException {
    find(makeVolume);
    Session session = session();
    if (!membership.wrote) {
      membership.lossBeforeWrites = session.unsynced.outlived();
      membership.wrote = true;
    }
    return session;
  }

  Session session() throws IOException {
    if (membership.closed.get()) {
      throw Kind.CLOSED.failure("This file system has been closed: open another");
    }
    Session session = find(false);
    if (session == null) {
      membership.absenceUnexplained = false;
      throw new PackException(Kind.NOT_FOUND, absence());
    }
    return session;
  }

  private @Nullable Session find(boolean makeVolume) throws IOException {
    Session session = membership.joined;
    if (session == null) {
      session = membership.join(makeVolume);
      if (session != null) {
        membership.joined = session;
      }
    }
    return session;
  }
}
