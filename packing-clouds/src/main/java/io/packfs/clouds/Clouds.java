package io.packfs.clouds;

import io.packfs.config.Settings;
import io.packfs.store.ObjectStore;
import io.packfs.store.StorePlugin;
import java.io.IOException;

/** The way in from packfs.jar. */
public final class Clouds implements StorePlugin {
  @Override
  public ObjectStore open(Settings settings) throws IOException {
    return settings.store().getScheme().equals("gs")
        ? new GcsStore(settings)
        : new AzureStore(settings);
  }
}
