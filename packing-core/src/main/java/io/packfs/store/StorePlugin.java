package io.packfs.store;

import io.packfs.config.Settings;
import java.io.IOException;

/**
 * Opens the stores whose clients are too large for packfs.jar. A {@code ServiceLoader} finds it.
 */
public interface StorePlugin {
  /** A store that neither retries nor counts. Opening it creates nothing. */
  ObjectStore open(Settings settings) throws IOException;
}
