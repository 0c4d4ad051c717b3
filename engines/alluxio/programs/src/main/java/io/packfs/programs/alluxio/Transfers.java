package io.packfs.programs.alluxio;

import alluxio.AlluxioURI;
import alluxio.client.file.FileOutStream;
import alluxio.client.file.FileSystem;
import alluxio.exception.AlluxioException;
import alluxio.grpc.CreateFilePOptions;
import alluxio.grpc.OpenFilePOptions;
import alluxio.grpc.ReadPType;
import alluxio.grpc.WritePType;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Arrays;

/** Writes files, and reads them back without caching them. */
final class Transfers {
  private static final OpenFilePOptions UNCACHED =
      OpenFilePOptions.newBuilder().setReadType(ReadPType.NO_CACHE).build();

  private final FileSystem alluxio;

  Transfers(FileSystem alluxio) {
    this.alluxio = alluxio;
  }

  FileOutStream create(String path, WritePType type) throws IOException, AlluxioException {
    CreateFilePOptions.Builder options = CreateFilePOptions.newBuilder().setWriteType(type);
    return alluxio.createFile(
        new AlluxioURI(path), options.setRecursive(true).setOverwrite(true).build());
  }

  void write(String path, byte[] bytes, WritePType type) throws IOException, AlluxioException {
    try (OutputStream out = create(path, type)) {
      out.write(bytes);
    }
  }

  void expect(String path, byte[] bytes) throws IOException, AlluxioException {
    try (InputStream in = alluxio.openFile(new AlluxioURI(path), UNCACHED)) {
      if (!Arrays.equals(in.readAllBytes(), bytes)) {
        throw new IOException(path + " does not hold what was written");
      }
    }
  }
}
