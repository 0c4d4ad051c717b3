package io.packfs.hadoop;

import io.packfs.api.PublicApi;
import java.io.Closeable;
import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.CreateFlag;
import org.apache.hadoop.fs.DelegateToFileSystem;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.InvalidPathException;
import org.apache.hadoop.fs.LocatedFileStatus;
import org.apache.hadoop.fs.Options.ChecksumOpt;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RemoteIterator;
import org.apache.hadoop.fs.XAttrSetFlag;
import org.apache.hadoop.fs.permission.AclEntry;
import org.apache.hadoop.fs.permission.AclStatus;
import org.apache.hadoop.fs.permission.FsAction;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.util.Progressable;
import org.jspecify.annotations.Nullable;

/**
 * A PackFS volume for {@code FileContext}. It replaces the inherited methods that take several
 * steps, or hold a whole directory in memory.
 */
@PublicApi
public final class PackFs extends DelegateToFileSystem implements Closeable {
  private final PackFileSystem files;

  public PackFs(URI uri, Configuration conf) throws IOException, URISyntaxException {
    this(uri, conf, new PackFileSystem(new VolumePaths(uri)));
  }

  private PackFs(URI uri, Configuration conf, PackFileSystem files)
      throws IOException, URISyntaxException {
    // The superclass refuses a volume, such as my_data, whose name is not a valid host name.
    super(
        uri.getHost() == null ? VolumePaths.NO_VOLUME : uri,
        files,
        conf,
        VolumePaths.SCHEME,
        false);
    this.files = files;
  }

  @Override
  public URI getUri() {
    return files.getUri();
  }

  /** The inherited check compares host names, so it cannot tell all volumes apart. */
  @Override
  public void checkPath(Path path) {
    super.checkPath(path);
    URI uri = path.toUri();
    if (uri.getScheme() != null && !getUri().getAuthority().equalsIgnoreCase(uri.getAuthority())) {
      throw new InvalidPathException("Wrong FS: " + path + ", expected: " + getUri());
    }
  }

  @Override
  public FSDataOutputStream createInternal(
      Path path,
      EnumSet<CreateFlag> flags,
      FsPermission absolutePermission,
      int bufferSize,
      short replication,
      long blockSize,
      @Nullable Progressable progress,
      @Nullable ChecksumOpt checksum,
      boolean createParent)
      throws IOException {
    CreateFlag.validate(flags);
    EnumSet<CreateFlag> all = EnumSet.copyOf(flags);
    if (HadoopTools.mayBeMoving(16)) {
      all.add(CreateFlag.SYNC_BLOCK);
    }
    return files.openForWriting(checked(path), Umask.modeOf(absolutePermission), all, createParent);
  }

  @Override
  public void renameInternal(Path source, Path target) throws IOException {
    renameInternal(source, target, false);
  }

  @Override
  public void renameInternal(Path source, Path target, boolean overwrite) throws IOException {
    files.renameOrThrow(checked(source), checked(target), overwrite);
  }

  @Override
  public RemoteIterator<FileStatus> listStatusIterator(Path path) throws IOException {
    return files.listStatusIterator(checked(path));
  }

  @Override
  public RemoteIterator<LocatedFileStatus> listLocatedStatus(Path path) throws IOException {
    return files.listLocatedStatus(checked(path));
  }

  @Override
  public void access(Path path, FsAction action) throws IOException {
    files.access(checked(path), action);
  }

  @Override
  public AclStatus getAclStatus(Path path) throws IOException {
    return files.getAclStatus(checked(path));
  }

  @Override
  public void setAcl(Path path, List<AclEntry> entries) throws IOException {
    files.setAcl(checked(path), entries);
  }

  @Override
  public void modifyAclEntries(Path path, List<AclEntry> entries) throws IOException {
    files.modifyAclEntries(checked(path), entries);
  }

  @Override
  public void removeAclEntries(Path path, List<AclEntry> entries) throws IOException {
    files.removeAclEntries(checked(path), entries);
  }

  @Override
  public void removeDefaultAcl(Path path) throws IOException {
    files.removeDefaultAcl(checked(path));
  }

  @Override
  public void removeAcl(Path path) throws IOException {
    files.removeAcl(checked(path));
  }

  @Override
  public void setXAttr(Path path, String name, byte @Nullable [] value, EnumSet<XAttrSetFlag> flags)
      throws IOException {
    files.setXAttr(checked(path), name, value, flags);
  }

  @Override
  public byte[] getXAttr(Path path, String name) throws IOException {
    return files.getXAttr(checked(path), name);
  }

  @Override
  public Map<String, byte[]> getXAttrs(Path path) throws IOException {
    return files.getXAttrs(checked(path));
  }

  @Override
  public Map<String, byte[]> getXAttrs(Path path, List<String> names) throws IOException {
    return files.getXAttrs(checked(path), names);
  }

  @Override
  public List<String> listXAttrs(Path path) throws IOException {
    return files.listXAttrs(checked(path));
  }

  @Override
  public void removeXAttr(Path path, String name) throws IOException {
    files.removeXAttr(checked(path), name);
  }

  @Override
  public Path createSnapshot(Path directory, @Nullable String name) throws IOException {
    return files.createSnapshot(checked(directory), name);
  }

  @Override
  public void renameSnapshot(Path directory, String name, String newName) throws IOException {
    files.renameSnapshot(checked(directory), name, newName);
  }

  @Override
  public void deleteSnapshot(Path directory, String name) throws IOException {
    files.deleteSnapshot(checked(directory), name);
  }

  /** A barrier, if this wrote. {@code FileContext} never calls it: the JVM's exit does the same. */
  @Override
  public void close() throws IOException {
    files.close();
  }

  private Path checked(Path path) {
    checkPath(path);
    return path;
  }
}
