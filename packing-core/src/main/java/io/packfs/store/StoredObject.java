package io.packfs.store;

/** An object's key and size. */
public final class StoredObject {
  private final String key;
  private final long size;

  public StoredObject(String key, long size) {
    this.key = key;
    this.size = size;
  }

  public String key() {
    return key;
  }

  public long size() {
    return size;
  }

  @Override
  public String toString() {
    return key + " (" + size + " bytes)";
  }
}
