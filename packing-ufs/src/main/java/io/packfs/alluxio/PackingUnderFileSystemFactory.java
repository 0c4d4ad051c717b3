package io.packfs.alluxio;

import static java.util.Objects.requireNonNull;

import alluxio.AlluxioURI;
import alluxio.underfs.UnderFileSystem;
import alluxio.underfs.UnderFileSystemConfiguration;
import alluxio.underfs.UnderFileSystemFactory;
import alluxio.util.CommonUtils;
import io.packfs.api.PublicApi;
import org.jspecify.annotations.Nullable;

/** Lets Alluxio mount {@code pack://VOLUME/}, once packfs.jar is among its extensions. */
@PublicApi
public final class PackingUnderFileSystemFactory implements UnderFileSystemFactory {
  /** Checks nothing: Alluxio would hide the cause from the user. The first call does. */
  @Override
  public UnderFileSystem create(String path, UnderFileSystemConfiguration conf) {
    Mount mount =
        new Mount(UfsPaths.volumeOf(path), conf, requireNonNull(CommonUtils.PROCESS_TYPE.get()));
    return new PackingUnderFileSystem(new AlluxioURI(path), conf, mount);
  }

  @Override
  public boolean supportsPath(@Nullable String path) {
    return path != null && path.startsWith(UfsPaths.PREFIX);
  }
}
