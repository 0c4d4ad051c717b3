package io.packfs.protocol;

import com.google.protobuf.ByteString;
import io.packfs.blob.BlobRange;
import io.packfs.blob.Chunk;
import io.packfs.blob.Extent;
import java.io.IOException;
import java.util.Optional;

/** What clients ask of a worker. */
public interface WorkerService {
  /** Spools the chunk's stored bytes, and tells the master. Waits while the spool is full. */
  void write(Chunk chunk, ByteString bytes) throws IOException;

  /**
   * The file's own bytes of a buffered extent, checked, or empty if the spool no longer has them.
   */
  Optional<byte[]> read(Extent extent) throws IOException;

  /** Where an extent that was buffered here lies now, or empty if this worker does not know. */
  Optional<BlobRange> locate(Extent extent) throws IOException;
}
