package io.packfs.hadoop;

import static org.apache.hadoop.util.functional.RemoteIterators.filteringRemoteIterator;
import static org.apache.hadoop.util.functional.RemoteIterators.mappingRemoteIterator;

import io.packfs.api.PublicApi;
import io.packfs.client.PackInput;
import io.packfs.client.Volume;
import io.packfs.config.Keys;
import io.packfs.config.Settings;
import io.packfs.error.Failures.Action;
import io.packfs.error.PackException;
import io.packfs.hadoop.store.FileSystemStore;
import io.packfs.node.Volumes;
import io.packfs.protocol.AclText;
import io.packfs.protocol.Inode;
import io.packfs.protocol.Rename.OnExisting;
import io.packfs.protocol.SnapshotPaths;
import io.packfs.store.RequestCounts;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.net.URI;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import org.apache.hadoop.HadoopIllegalArgumentException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.BlockLocation;
import org.apache.hadoop.fs.ContentSummary;
import org.apache.hadoop.fs.CreateFlag;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileChecksum;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FsStatus;
import org.apache.hadoop.fs.LocatedFileStatus;
import org.apache.hadoop.fs.Options;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.PathFilter;
import org.apache.hadoop.fs.RemoteIterator;
import org.apache.hadoop.fs.XAttrSetFlag;
import org.apache.hadoop.fs.impl.AbstractFSBuilderImpl;
import org.apache.hadoop.fs.impl.OpenFileParameters;
import org.apache.hadoop.fs.permission.AclEntry;
import org.apache.hadoop.fs.permission.AclStatus;
import org.apache.hadoop.fs.permission.FsAction;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.fs.statistics.IOStatistics;
import org.apache.hadoop.fs.statistics.IOStatisticsSource;
import org.apache.hadoop.security.token.DelegationTokenIssuer;
import org.apache.hadoop.util.Progressable;
import org.jspecify.annotations.Nullable;

/**
 * A PackFS volume, {@code pack://VOLUME/}, as a Hadoop file system with the results and exception
 * types of HDFS. One thing differs: a closed file may still be buffered on this machine. It is in
 * the bucket after {@code hsync}, {@link #sync}, {@link #close} or the JVM's exit.
 */
@PublicApi
@SuppressWarnings("NullAway.Init") // Hadoop constructs it empty, then calls initialize.
public class PackFileSystem extends FileSystem implements IOStatisticsSource {
  private static final String DEFAULTS = "packfs-default.xml";
  private static final long UNCHANGED_TIME = -1;

  static {
    // A default resource must be visible to every Configuration, whatever its class loader.
    if (ClassLoader.getSystemResource(DEFAULTS) != null) {
      Configuration.addDefaultResource(DEFAULTS);
    }
  }

  private final Usage usage = new Usage(() -> statistics);
  private VolumePaths paths;
  private Volume client;
  private VolumeCalls calls;
  private Outputs outputs;
  private Statuses statuses;
  private URI store;
  private boolean readOnly;
  private String user;
  private Umask umask;
  private volatile Path workingDirectory;
  private volatile @Nullable Thread leavingCache;

  public PackFileSystem() {}

  /** For one volume, whichever URI {@link #initialize} is given. */
  PackFileSystem(VolumePaths paths) {
    this.paths = paths;
  }

  @Override
  @SuppressWarnings("deprecation") // Hadoop's tasks still read this table of statistics.
  public void initialize(URI uri, Configuration conf) throws IOException {
    // In place of the inherited method, which would count a subclass's bytes apart.
    statistics = getStatistics(VolumePaths.SCHEME, PackFileSystem.class);
    setConf(conf);
    if (paths == null) {
      paths = new VolumePaths(uri);
    }
    user = HadoopUser.name();
    umask = new Umask(conf);
    workingDirectory = getHomeDirectory();
    boolean flushesAtExit = ExitFlush.register();
    boolean mustBeStrict = !flushesAtExit || HadoopTools.deletesSourceAfterClose();
    Settings settings;
    try {
      settings = HadoopSettings.read(paths.volume, conf, mustBeStrict);
      client =
          ClosableLoader.open(
              this, settings, () -> Volumes.connectLazily(settings, flushesAtExit).as(user));
    } catch (PackException e) {
      throw HdfsErrors.translate(e, VolumePaths.ROOT);
    }
    store = settings.store();
    readOnly = settings.get(Keys.READ_ONLY);
    calls = new VolumeCalls(client, usage, this::getConf);
    outputs = new Outputs(client, calls, usage, statistics);
    statuses = new Statuses(paths);
  }

  /** Returns once everything acknowledged before the call is in the bucket. */
  public void sync() throws IOException {
    try {
      client.sync();
    } catch (PackException e) {
      throw HdfsErrors.translate(e, VolumePaths.ROOT);
    }
  }

  /** The requests that this process has sent to the volume's store. */
  RequestCounts requests() {
    return client.requests();
  }

  @Override
  public void close() throws IOException {
    try {
      super.close(); // Deletes the paths marked for exit, so it needs the client.
    } finally {
      closeClient();
    }
  }

  private void closeClient() throws IOException {
    if (client == null) {
      return; // Hadoop also closes an instance that failed to initialize.
    }
    try {
      client.close();
    } catch (IOException e) {
      ExitFlush.noteFailedClose(e);
      throw e;
    } finally {
      ClosableLoader.noteClosed(client);
    }
  }

  /** Stays open, but Hadoop's cache no longer holds it or hands it out. */
  void leaveCache() throws IOException {
    leavingCache = Thread.currentThread();
    try {
      super.close();
    } finally {
      leavingCache = null;
    }
  }

  @Override
  protected void processDeleteOnExit() {
    if (!Thread.currentThread().equals(leavingCache)) {
      super.processDeleteOnExit();
    }
  }

  // Names

  @Override
  public String getScheme() {
    return VolumePaths.SCHEME;
  }

  @Override
  public URI getUri() {
    return paths == null ? VolumePaths.NO_VOLUME : paths.uri;
  }

  /** Under Kerberos, tasks reach a store on HDFS with the token that their job collected here. */
  @Override
  public DelegationTokenIssuer[] getAdditionalTokenIssuers() throws IOException {
    return FileSystemStore.serves(store)
        ? new DelegationTokenIssuer[] {FileSystem.get(store, getConf())}
        : new DelegationTokenIssuer[0];
  }

  /** A volume has no token of its own. The inherited method would look the volume up in DNS. */
  @Override
  public @Nullable String getCanonicalServiceName() {
    return null;
  }

  @Override
  public Path getHomeDirectory() {
    return paths.qualify(USER_HOME_PREFIX + "/" + user);
  }

  @Override
  public Path getWorkingDirectory() {
    return workingDirectory;
  }

  @Override
  public void setWorkingDirectory(Path directory) {
    workingDirectory = paths.qualify(nameOf(directory));
  }

  private String nameOf(Path path) {
    checkPath(path);
    return VolumePaths.nameOf(fixRelativePart(path));
  }

  // Writing

  // The short forms of create are here because the inherited ones parse settings on each call.
  @Override
  public FSDataOutputStream create(Path path, boolean overwrite) throws IOException {
    int mode = umask.defaultFileMode(getConf());
    return outputs.create(nameOf(path), mode, overwrite, true, HadoopTools.mayBeMoving(5));
  }

  @Override
  public FSDataOutputStream create(Path path, @Nullable Progressable progress) throws IOException {
    return create(path, true);
  }

  @Override
  public FSDataOutputStream create(
      Path path,
      boolean overwrite,
      int bufferSize,
      short replication,
      long blockSize,
      @Nullable Progressable progress)
      throws IOException {
    return create(path, overwrite);
  }

  @Override
  public FSDataOutputStream create(
      Path path,
      @Nullable FsPermission permission,
      boolean overwrite,
      int bufferSize,
      short replication,
      long blockSize,
      @Nullable Progressable progress)
      throws IOException {
    boolean durable = HadoopTools.mayBeMoving(16); // A wrapper, such as viewfs, calls this form.
    return outputs.create(nameOf(path), umask.fileMode(permission), overwrite, true, durable);
  }

  @Override
  public FSDataOutputStream create(
      Path path,
      @Nullable FsPermission permission,
      EnumSet<CreateFlag> flags,
      int bufferSize,
      short replication,
      long blockSize,
      @Nullable Progressable progress,
      Options.@Nullable ChecksumOpt checksum)
      throws IOException {
    return openForWriting(path, umask.fileMode(permission), flags, true);
  }

  @Override
  public FSDataOutputStream createNonRecursive(
      Path path,
      @Nullable FsPermission permission,
      EnumSet<CreateFlag> flags,
      int bufferSize,
      short replication,
      long blockSize,
      @Nullable Progressable progress)
      throws IOException {
    EnumSet<CreateFlag> implied = EnumSet.copyOf(flags);
    if (flags.contains(CreateFlag.OVERWRITE)) {
      implied.add(CreateFlag.CREATE); // As on HDFS, in this call alone.
    }
    return openForWriting(path, umask.fileMode(permission), implied, false);
  }

  @Override
  public FSDataOutputStream append(Path path, int bufferSize, @Nullable Progressable progress)
      throws IOException {
    return outputs.append(nameOf(path), false);
  }

  /**
   * Closes a file at its last flushed byte, whoever writes it, and fails that stream. It returns
   * once the file is in the bucket, so always true.
   */
  public boolean recoverLease(Path path) throws IOException {
    calls.run(Operation.RECOVER_LEASE, nameOf(path), client::recoverLease);
    return true;
  }

  /** Whether no stream has the file open for writing. */
  public boolean isFileClosed(Path path) throws IOException {
    String name = nameOf(path);
    Inode file = calls.get(Operation.IS_FILE_CLOSED, name, client::status);
    if (file.getDirectory()) {
      throw new FileNotFoundException(name + " is a directory");
    }
    return file.getState() != Inode.State.OPEN;
  }

  FSDataOutputStream openForWriting(
      Path path, int mode, EnumSet<CreateFlag> flags, boolean makeParents) throws IOException {
    return outputs.open(nameOf(path), mode, flags, makeParents);
  }

  @Override
  public void copyFromLocalFile(boolean move, boolean overwrite, Path source, Path target)
      throws IOException {
    copyFromLocalFile(move, overwrite, new Path[] {source}, target);
  }

  /** The inherited move deletes each source while its copy may still be buffered. */
  @Override
  public void copyFromLocalFile(boolean move, boolean overwrite, Path[] sources, Path target)
      throws IOException {
    super.copyFromLocalFile(false, overwrite, sources, target);
    if (move) {
      sync();
      for (Path source : sources) {
        if (!getLocal(getConf()).delete(source, true)) {
          throw new IOException(
              "Copied " + source + " to " + target + ", but cannot delete it: remove it yourself");
        }
      }
    }
  }

  // Reading

  @Override
  public FSDataInputStream open(Path path) throws IOException {
    return openForReading(nameOf(path), null);
  }

  @Override
  public FSDataInputStream open(Path path, int bufferSize) throws IOException {
    return open(path);
  }

  /** An unknown option that is a must throws. Every other failure is in the future. */
  @Override
  protected CompletableFuture<FSDataInputStream> openFileWithOptions(
      Path path, OpenFileParameters parameters) {
    String name = nameOf(path);
    AbstractFSBuilderImpl.rejectUnknownMandatoryKeys(
        parameters.getMandatoryKeys(), Capabilities.OPEN_OPTIONS, "for " + name);
    try {
      return CompletableFuture.completedFuture(openForReading(name, parameters.getStatus()));
    } catch (IOException e) {
      return CompletableFuture.failedFuture(e);
    }
  }

  /** Asks the master, unless the status says where the file's bytes are. */
  private FSDataInputStream openForReading(String name, @Nullable FileStatus status)
      throws IOException {
    Inode inode = statuses.inodeOf(name, status);
    PackInput input =
        calls.get(
            Operation.OPEN, name, inode == null ? client::open : file -> client.open(file, inode));
    return new FSDataInputStream(new HadoopInput(input, name, usage));
  }

  @Override
  public FileChecksum getFileChecksum(Path path, long length) throws IOException {
    if (length < 0) {
      throw new IllegalArgumentException("Negative length, " + length + ", for " + nameOf(path));
    }
    return calls.get(
        Operation.CHECKSUM,
        nameOf(path),
        name -> {
          try (PackInput file = client.open(name)) {
            return FileChecksums.of(file, length, getConf());
          }
        });
  }

  // Changing the namespace

  @Override
  public boolean mkdirs(Path path, @Nullable FsPermission permission) throws IOException {
    int mode = umask.directoryMode(permission);
    calls.run(Operation.MKDIRS, nameOf(path), name -> client.makeDirectory(name, mode, true));
    return true;
  }

  @Override
  @SuppressWarnings("deprecation") // FileContext's way in.
  protected void primitiveMkdir(Path path, FsPermission absolutePermission, boolean createParent)
      throws IOException {
    int mode = Umask.modeOf(absolutePermission);
    calls.run(
        Operation.MKDIRS, nameOf(path), name -> client.makeDirectory(name, mode, createParent));
  }

  @Override
  public boolean rename(Path source, Path target) throws IOException {
    return calls.rename(nameOf(source), nameOf(target), OnExisting.MOVE_INTO);
  }

  @Override
  @SuppressWarnings("deprecation") // The trash and FileUtil still call it.
  protected void rename(Path source, Path target, Options.Rename... options) throws IOException {
    renameOrThrow(source, target, Arrays.asList(options).contains(Options.Rename.OVERWRITE));
  }

  void renameOrThrow(Path source, Path target, boolean overwrite) throws IOException {
    calls.rename(nameOf(source), nameOf(target), overwrite ? OnExisting.REPLACE : OnExisting.FAIL);
  }

  @Override
  public boolean delete(Path path, boolean recursive) throws IOException {
    return calls.get(Operation.DELETE, nameOf(path), name -> client.delete(name, recursive));
  }

  /** Always true: there is no recovery to wait for. */
  @Override
  public boolean truncate(Path path, long length) throws IOException {
    if (length < 0) {
      throw new HadoopIllegalArgumentException(
          "Cannot truncate " + nameOf(path) + " to a negative length, " + length);
    }
    calls.run(Operation.TRUNCATE, nameOf(path), name -> client.truncate(name, length));
    return true;
  }

  @Override
  public void concat(Path target, Path[] sources) throws IOException {
    List<String> names = Arrays.stream(sources).map(this::nameOf).collect(Collectors.toList());
    calls.run(Operation.CONCAT, nameOf(target), name -> client.concat(name, names));
  }

  // Attributes

  @Override
  public void setOwner(Path path, @Nullable String owner, @Nullable String group)
      throws IOException {
    if (owner == null && group == null) {
      throw new IllegalArgumentException("Give an owner, a group or both for " + nameOf(path));
    }
    calls.run(Operation.SET_ATTRIBUTES, nameOf(path), name -> client.setOwner(name, owner, group));
  }

  @Override
  public void setPermission(Path path, FsPermission permission) throws IOException {
    calls.run(
        Operation.SET_ATTRIBUTES, nameOf(path), name -> client.setMode(name, permission.toShort()));
  }

  @Override
  public void setTimes(Path path, long modifiedMillis, long accessedMillis) throws IOException {
    Long modified = modifiedMillis == UNCHANGED_TIME ? null : modifiedMillis;
    Long accessed = accessedMillis == UNCHANGED_TIME ? null : accessedMillis;
    calls.run(
        Operation.SET_ATTRIBUTES, nameOf(path), name -> client.setTimes(name, modified, accessed));
  }

  @Override
  public AclStatus getAclStatus(Path path) throws IOException {
    return calls.get(Operation.GET_ACL, nameOf(path), name -> Acls.statusOf(client, name));
  }

  @Override
  public void setAcl(Path path, List<AclEntry> entries) throws IOException {
    changeAcl(path, acl -> acl.set(entries));
  }

  @Override
  public void modifyAclEntries(Path path, List<AclEntry> entries) throws IOException {
    changeAcl(path, acl -> acl.modify(entries));
  }

  @Override
  public void removeAclEntries(Path path, List<AclEntry> entries) throws IOException {
    changeAcl(path, acl -> acl.remove(entries));
  }

  @Override
  public void removeDefaultAcl(Path path) throws IOException {
    changeAcl(path, Acl::removeDefaults);
  }

  @Override
  public void removeAcl(Path path) throws IOException {
    changeAcl(path, Acl::removeAll);
  }

  private void changeAcl(Path path, Action<Acl> change) throws IOException {
    calls.run(Operation.SET_ACL, nameOf(path), name -> Acls.change(client, name, change));
  }

  /** No value is the same as an empty one. */
  @Override
  public void setXAttr(Path path, String name, byte @Nullable [] value, EnumSet<XAttrSetFlag> flags)
      throws IOException {
    if (flags.isEmpty()) {
      throw new HadoopIllegalArgumentException(
          "Give CREATE, REPLACE or both to set " + name + " on " + nameOf(path));
    }
    changeXAttr(path, name, value == null ? new byte[0] : value, flags);
  }

  @Override
  public byte[] getXAttr(Path path, String name) throws IOException {
    return getXAttrs(path, List.of(name)).values().iterator().next();
  }

  @Override
  public Map<String, byte[]> getXAttrs(Path path) throws IOException {
    Map<String, byte[]> all =
        calls.get(Operation.GET_XATTRS, nameOf(path), client::extendedAttributes);
    all.remove(AclText.ATTRIBUTE);
    return all;
  }

  @Override
  public Map<String, byte[]> getXAttrs(Path path, List<String> names) throws IOException {
    if (names.isEmpty()) {
      throw new HadoopIllegalArgumentException("Name at least one attribute of " + nameOf(path));
    }
    return XAttrs.chosen(getXAttrs(path), nameOf(path), names);
  }

  @Override
  public List<String> listXAttrs(Path path) throws IOException {
    return new ArrayList<>(getXAttrs(path).keySet());
  }

  @Override
  public void removeXAttr(Path path, String name) throws IOException {
    changeXAttr(path, name, null, EnumSet.of(XAttrSetFlag.REPLACE));
  }

  private void changeXAttr(
      Path path, String name, byte @Nullable [] value, EnumSet<XAttrSetFlag> flags)
      throws IOException {
    String canonical = XAttrs.canonical(name);
    if (canonical.equals(AclText.ATTRIBUTE)) {
      throw new HadoopIllegalArgumentException(name + " holds the ACL: change it with setfacl");
    }
    boolean mayCreate = flags.contains(XAttrSetFlag.CREATE);
    boolean mayReplace = flags.contains(XAttrSetFlag.REPLACE);
    calls.run(
        Operation.SET_XATTR,
        nameOf(path),
        file -> client.setExtendedAttribute(file, canonical, value, mayCreate, mayReplace));
  }

  // Snapshots

  /** Any directory may have them. Returns once the snapshot is in the bucket. */
  @Override
  public Path createSnapshot(Path directory, @Nullable String name) throws IOException {
    String chosen = VolumePaths.snapshotName(name);
    calls.run(
        Operation.CREATE_SNAPSHOT, nameOf(directory), of -> client.createSnapshot(of, chosen));
    return paths.qualify(SnapshotPaths.of(nameOf(directory), chosen));
  }

  @Override
  public void renameSnapshot(Path directory, String name, String newName) throws IOException {
    calls.run(
        Operation.RENAME_SNAPSHOT,
        nameOf(directory),
        of -> client.renameSnapshot(of, name, newName));
  }

  @Override
  public void deleteSnapshot(Path directory, String name) throws IOException {
    calls.run(Operation.DELETE_SNAPSHOT, nameOf(directory), of -> client.deleteSnapshot(of, name));
  }

  // Looking at the namespace

  @Override
  public FileStatus getFileStatus(Path path) throws IOException {
    String name = nameOf(path);
    if (HadoopTools.distCpIsProbingItsTarget()) {
      ExitFlush.commitAtExit(client, name);
    }
    return statuses.statusOf(name, calls.status(name));
  }

  /** Modes are stored and shown, not enforced: whatever exists may be used. */
  @Override
  public void access(Path path, FsAction action) throws IOException {
    calls.status(nameOf(path));
  }

  @Override
  public FileStatus[] listStatus(Path path) throws IOException {
    List<FileStatus> all = new ArrayList<>();
    for (RemoteIterator<FileStatus> each = listStatusIterator(path); each.hasNext(); ) {
      all.add(each.next());
    }
    return all.toArray(new FileStatus[0]);
  }

  @Override
  public RemoteIterator<FileStatus> listStatusIterator(Path path) throws IOException {
    String name = nameOf(path);
    return mappingRemoteIterator(
        calls.list(name),
        child -> statuses.statusOf(VolumePaths.childOf(name, child.getName()), child.getInode()));
  }

  @Override
  protected RemoteIterator<LocatedFileStatus> listLocatedStatus(Path path, PathFilter filter)
      throws IOException {
    return mappingRemoteIterator(
        filteringRemoteIterator(listStatusIterator(path), each -> filter.accept(each.getPath())),
        Statuses::located);
  }

  /** Hadoop's glob would take a bare {@code pack://VOLUME} for the working directory. */
  @Override
  public FileStatus @Nullable [] globStatus(Path pattern) throws IOException {
    if (HadoopTools.endsDistCpJob(pattern)) {
      sync();
    }
    boolean bare = pattern.toUri().getScheme() != null && pattern.toUri().getPath().isEmpty();
    return super.globStatus(bare ? paths.qualify(nameOf(pattern)) : pattern);
  }

  @Override
  public ContentSummary getContentSummary(Path path) throws IOException {
    return calls.get(Operation.SUMMARY, nameOf(path), name -> TreeSummary.of(client, name));
  }

  @Override
  public BlockLocation @Nullable [] getFileBlockLocations(
      @Nullable FileStatus file, long start, long length) {
    return file == null ? null : Statuses.blocks(file.getLen(), start, length);
  }

  // The volume as a whole

  /** A bucket has no capacity. What is used is the size of its blobs. */
  @Override
  public FsStatus getStatus(@Nullable Path path) throws IOException {
    long used = calls.get(Operation.USAGE, VolumePaths.ROOT, root -> client.storedBytes());
    return new FsStatus(Long.MAX_VALUE, used, Long.MAX_VALUE - used);
  }

  @Override
  @SuppressWarnings("deprecation") // The form with a path, and the server defaults, call this one.
  public long getDefaultBlockSize() {
    return Statuses.BLOCK_BYTES;
  }

  @Override
  public boolean hasPathCapability(Path path, String capability) throws IOException {
    return super.hasPathCapability(path, capability) || Capabilities.ofVolume(capability, readOnly);
  }

  @Override
  public IOStatistics getIOStatistics() {
    return usage.statistics(client::requests);
  }
}
