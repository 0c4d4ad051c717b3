package io.packfs.hadoop;

import static org.apache.hadoop.util.functional.RemoteIterators.filteringRemoteIterator;
import static org.apache.hadoop.util.functional.RemoteIterators.mappingRemoteIterator;

import io.packfs.client.PackClient;
import io.packfs.client.PackInput;
import io.packfs.error.PackException;
import io.packfs.error.PackException.Kind;
import io.packfs.host.Volumes;
import io.packfs.metrics.RequestCounts;
import io.packfs.protocol.Create;
import io.packfs.protocol.Inode;
import io.packfs.protocol.MakeDirectory;
import io.packfs.protocol.Rename;
import io.packfs.protocol.Rename.OnExisting;
import io.packfs.protocol.SetAttributes;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.net.URI;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.BlockLocation;
import org.apache.hadoop.fs.CommonPathCapabilities;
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
import org.apache.hadoop.fs.permission.FsAction;
import org.apache.hadoop.fs.permission.FsCreateModes;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.util.Progressable;
import org.jspecify.annotations.Nullable;

/**
 * A PackFS volume, {@code pack://VOLUME/}, as a Hadoop file system with the results and exception
 * types of HDFS. One thing differs: a closed file may still be buffered on this machine. It is in
 * the bucket after {@code hsync}, {@link #sync}, {@link #close} or the JVM's exit.
 */
@SuppressWarnings("NullAway.Init") // Hadoop constructs it empty, then calls initialize.
public final class PackFileSystem extends FileSystem {
  private static final String DEFAULTS = "packfs-default.xml";

  /** The refusals that HDFS's two-argument rename reports as {@code false}. */
  private static final EnumSet<Kind> RENAME_REFUSALS =
      EnumSet.of(Kind.NOT_FOUND, Kind.ALREADY_EXISTS, Kind.INVALID_PATH);

  static {
    // A default resource must be visible to every Configuration, whatever its class loader.
    if (ClassLoader.getSystemResource(DEFAULTS) != null) {
      Configuration.addDefaultResource(DEFAULTS);
    }
  }

  private VolumePaths paths;
  private PackClient client;
  private String user;
  private FsPermission umask;
  private int defaultFileMode;
  private volatile Path workingDirectory;

  public PackFileSystem() {}

  /** For one volume, whichever URI {@link #initialize} is given. */
  PackFileSystem(VolumePaths paths) {
    this.paths = paths;
  }

  @Override
  public void initialize(URI uri, Configuration conf) throws IOException {
    super.initialize(uri, conf);
    setConf(conf);
    if (paths == null) {
      paths = VolumePaths.of(uri);
    }
    user = UserGroupInformation.getCurrentUser().getShortUserName();
    umask = FsPermission.getUMask(conf);
    defaultFileMode = masked(FsPermission.getFileDefault());
    workingDirectory = getHomeDirectory();
    boolean mustBeStrict = !ExitFlush.register() || HadoopTools.deletesSourceAfterClose();
    try {
      client = Volumes.connect(HadoopSettings.read(paths.volume(), conf, mustBeStrict));
    } catch (PackException e) {
      throw HdfsErrors.translate(e, VolumePaths.ROOT);
    }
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
  public RequestCounts requests() {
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
    }
  }

  // Names

  @Override
  public String getScheme() {
    return VolumePaths.SCHEME;
  }

  @Override
  public URI getUri() {
    return paths == null ? VolumePaths.NO_VOLUME : paths.uri();
  }

  /** There are no delegation tokens. The inherited method would look the volume up in DNS. */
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
    return stream(createFile(nameOf(path), defaultFileMode, overwrite, true));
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
    return stream(createFile(nameOf(path), fileMode(permission), overwrite, true));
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
    return openForWriting(path, fileMode(permission), flags, true);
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
    return openForWriting(path, fileMode(permission), implied, false);
  }

  @Override
  public FSDataOutputStream append(Path path, int bufferSize, @Nullable Progressable progress)
      throws IOException {
    return stream(appendTo(nameOf(path)));
  }

  /** Creates or appends, as the flags say. The umask is already out of {@code mode}. */
  FSDataOutputStream openForWriting(
      Path path, int mode, EnumSet<CreateFlag> flags, boolean makeParents) throws IOException {
    CreateFlag.validate(flags);
    HadoopOutput output = appendOrCreate(nameOf(path), mode, flags, makeParents);
    if (flags.contains(CreateFlag.SYNC_BLOCK)) {
      output.syncAfterClose(client);
    }
    return stream(output);
  }

  private HadoopOutput appendOrCreate(
      String name, int mode, EnumSet<CreateFlag> flags, boolean makeParents) throws IOException {
    boolean mayCreate = flags.contains(CreateFlag.CREATE);
    if (flags.contains(CreateFlag.APPEND)) {
      try {
        return appendTo(name);
      } catch (FileNotFoundException absent) {
        if (!mayCreate) {
          throw absent;
        }
      }
    } else if (!mayCreate) {
      inode(name); // Throws if there is nothing to overwrite.
    }
    return createFile(name, mode, flags.contains(CreateFlag.OVERWRITE), makeParents);
  }

  private HadoopOutput createFile(String name, int mode, boolean overwrite, boolean makeParents)
      throws IOException {
    statistics.incrementWriteOps(1);
    Create request =
        Create.newBuilder()
            .setPath(name)
            .setOwner(user)
            .setMode(mode)
            .setOverwrite(overwrite)
            .setMakeParents(makeParents)
            .build();
    try {
      return new HadoopOutput(client.create(request), name);
    } catch (PackException e) {
      throw HdfsErrors.ofCreate(e, name);
    }
  }

  private HadoopOutput appendTo(String name) throws IOException {
    statistics.incrementWriteOps(1);
    try {
      return new HadoopOutput(client.append(name), name);
    } catch (PackException e) {
      throw HdfsErrors.translate(e, name);
    }
  }

  private FSDataOutputStream stream(HadoopOutput output) {
    return new FSDataOutputStream(output, statistics, output.startOffset());
  }

  private int fileMode(@Nullable FsPermission permission) {
    return permission == null ? defaultFileMode : masked(permission);
  }

  private int masked(FsPermission permission) {
    return FsCreateModes.applyUMask(permission, umask).toShort();
  }

  // Reading

  @Override
  public FSDataInputStream open(Path path) throws IOException {
    String name = nameOf(path);
    statistics.incrementReadOps(1);
    try {
      return new FSDataInputStream(new HadoopInput(client.open(name), name, statistics));
    } catch (PackException e) {
      throw HdfsErrors.ofLookup(e, name);
    }
  }

  @Override
  public FSDataInputStream open(Path path, int bufferSize) throws IOException {
    return open(path);
  }

  @Override
  public FileChecksum getFileChecksum(Path path, long length) throws IOException {
    if (length < 0) {
      throw new IllegalArgumentException("Negative length, " + length + ", for " + path);
    }
    String name = nameOf(path);
    statistics.incrementReadOps(1);
    try (PackInput file = client.open(name)) {
      return FileChecksums.of(file, length, getConf());
    } catch (PackException e) {
      throw HdfsErrors.ofLookup(e, name);
    }
  }

  // Changing the namespace

  @Override
  public boolean mkdirs(Path path, @Nullable FsPermission permission) throws IOException {
    FsPermission asked = permission == null ? FsPermission.getDirDefault() : permission;
    makeDirectory(nameOf(path), masked(asked), true);
    return true;
  }

  @Override
  @SuppressWarnings("deprecation") // FileContext's way in.
  protected void primitiveMkdir(Path path, FsPermission absolutePermission, boolean createParent)
      throws IOException {
    makeDirectory(nameOf(path), absolutePermission.toShort(), createParent);
  }

  private void makeDirectory(String name, int mode, boolean makeParents) throws IOException {
    statistics.incrementWriteOps(1);
    try {
      client.makeDirectory(
          MakeDirectory.newBuilder()
              .setPath(name)
              .setOwner(user)
              .setMode(mode)
              .setMakeParents(makeParents)
              .build());
    } catch (PackException e) {
      throw HdfsErrors.translate(e, name);
    }
  }

  @Override
  public boolean rename(Path source, Path target) throws IOException {
    try {
      move(source, target, OnExisting.MOVE_INTO);
      return true;
    } catch (PackException e) {
      if (RENAME_REFUSALS.contains(e.kind())) {
        return false;
      }
      throw HdfsErrors.translate(e, nameOf(target));
    }
  }

  @Override
  @SuppressWarnings("deprecation") // The trash and FileUtil still call it.
  protected void rename(Path source, Path target, Options.Rename... options) throws IOException {
    renameOrThrow(source, target, Arrays.asList(options).contains(Options.Rename.OVERWRITE));
  }

  void renameOrThrow(Path source, Path target, boolean overwrite) throws IOException {
    try {
      move(source, target, overwrite ? OnExisting.REPLACE : OnExisting.FAIL);
    } catch (PackException e) {
      throw HdfsErrors.translate(e, nameOf(target));
    }
  }

  private void move(Path source, Path target, OnExisting onExisting) throws IOException {
    statistics.incrementWriteOps(1);
    client.rename(
        Rename.newBuilder()
            .setSource(nameOf(source))
            .setTarget(nameOf(target))
            .setOnExisting(onExisting)
            .build());
  }

  @Override
  public boolean delete(Path path, boolean recursive) throws IOException {
    String name = nameOf(path);
    statistics.incrementWriteOps(1);
    try {
      return client.delete(name, recursive);
    } catch (PackException e) {
      throw HdfsErrors.translate(e, name);
    }
  }

  @Override
  public void setOwner(Path path, @Nullable String owner, @Nullable String group)
      throws IOException {
    if (owner == null && group == null) {
      throw new IllegalArgumentException("Give an owner, a group or both for " + path);
    }
    SetAttributes.Builder change = SetAttributes.newBuilder();
    if (owner != null) {
      change.setOwner(owner);
    }
    if (group != null) {
      change.setGroup(group);
    }
    setAttributes(path, change);
  }

  @Override
  public void setPermission(Path path, FsPermission permission) throws IOException {
    setAttributes(path, SetAttributes.newBuilder().setMode(permission.toShort()));
  }

  @Override
  public void setTimes(Path path, long modifiedMillis, long accessedMillis) throws IOException {
    SetAttributes.Builder change = SetAttributes.newBuilder();
    if (modifiedMillis != -1) {
      change.setModifiedMillis(modifiedMillis);
    }
    if (accessedMillis != -1) {
      change.setAccessedMillis(accessedMillis);
    }
    setAttributes(path, change);
  }

  private void setAttributes(Path path, SetAttributes.Builder change) throws IOException {
    String name = nameOf(path);
    statistics.incrementWriteOps(1);
    try {
      client.setAttributes(change.setPath(name).build());
    } catch (PackException e) {
      throw HdfsErrors.ofLookup(e, name);
    }
  }

  // Looking at the namespace

  @Override
  public FileStatus getFileStatus(Path path) throws IOException {
    String name = nameOf(path);
    Inode inode = inode(name);
    return Statuses.of(paths.qualify(name), inode);
  }

  private Inode inode(String name) throws IOException {
    statistics.incrementReadOps(1);
    try {
      return client.status(name);
    } catch (PackException e) {
      throw HdfsErrors.ofLookup(e, name);
    }
  }

  /** Modes are stored and shown, not enforced: whatever exists may be used. */
  @Override
  public void access(Path path, FsAction action) throws IOException {
    inode(nameOf(path));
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
    statistics.incrementReadOps(1);
    return mappingRemoteIterator(
        new Children(client, name),
        child ->
            Statuses.of(
                paths.qualify(VolumePaths.childOf(name, child.getName())), child.getInode()));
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
    boolean bare = pattern.toUri().getScheme() != null && pattern.toUri().getPath().isEmpty();
    return super.globStatus(bare ? paths.qualify(nameOf(pattern)) : pattern);
  }

  @Override
  public ContentSummary getContentSummary(Path path) throws IOException {
    String name = nameOf(path);
    return TreeSummary.of(client, name, inode(name));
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
    statistics.incrementReadOps(1);
    try {
      long used = client.storedBytes();
      return new FsStatus(Long.MAX_VALUE, used, Long.MAX_VALUE - used);
    } catch (PackException e) {
      throw HdfsErrors.translate(e, VolumePaths.ROOT);
    }
  }

  @Override
  @SuppressWarnings("deprecation") // The form with a path, and the server defaults, call this one.
  public long getDefaultBlockSize() {
    return Statuses.BLOCK_BYTES;
  }

  @Override
  public boolean hasPathCapability(Path path, String capability) throws IOException {
    return super.hasPathCapability(path, capability)
        || CommonPathCapabilities.FS_APPEND.equalsIgnoreCase(capability)
        || CommonPathCapabilities.FS_PERMISSIONS.equalsIgnoreCase(capability);
  }
}
