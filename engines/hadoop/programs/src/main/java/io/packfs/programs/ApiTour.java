package io.packfs.programs;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.EnumSet;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.CreateFlag;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileContext;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Options.Rename;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.fs.statistics.IOStatisticsLogging;

/** Calls each part of the file system API in a directory, and prints what HDFS would too. */
public final class ApiTour {
  private final Configuration conf = new Configuration();
  private final Path directory;
  private final Path file;
  private final FileSystem fs;

  private ApiTour(Path directory) throws IOException {
    this.directory = directory;
    this.file = new Path(directory, "file");
    this.fs = directory.getFileSystem(conf);
  }

  public static void main(String[] args) throws Exception {
    ApiTour tour = new ApiTour(new Path(args[0]));
    tour.write();
    tour.read();
    tour.reshape();
    tour.describe();
    tour.useFileContext();
  }

  private void write() throws IOException {
    show("mkdirs", fs.mkdirs(directory));
    try (FSDataOutputStream out = fs.createFile(file).build()) {
      out.writeBytes("01234");
      out.hflush();
      out.hsync();
      show("hsync", out.hasCapability("hsync"));
      IOStatisticsLogging.ioStatisticsSourceToString(out);
    }
    try (FSDataOutputStream out = fs.append(file)) {
      out.writeBytes("56789");
    }
  }

  private void read() throws Exception {
    try (FSDataInputStream in =
        fs.openFile(file).withFileStatus(fs.getFileStatus(file)).build().get()) {
      in.seek(2);
      show("seek", in.read());
      in.unbuffer();
      ByteBuffer buffer = ByteBuffer.allocate(3);
      show("buffer", in.read(buffer) + " " + new String(buffer.array(), UTF_8));
      byte[] bytes = new byte[2];
      in.readFully(7, bytes);
      show("positioned", new String(bytes, UTF_8));
      IOStatisticsLogging.ioStatisticsSourceToString(in);
      if (Arrays.stream(FSDataInputStream.class.getMethods())
          .anyMatch(method -> method.getName().equals("readVectored"))) {
        show("vectored", VectoredRead.twoRanges(in));
      }
    }
  }

  private void reshape() throws IOException {
    Path tail = new Path(directory, "tail");
    try (FSDataOutputStream out =
        fs.createNonRecursive(tail, false, 4096, (short) 1, fs.getDefaultBlockSize(tail), null)) {
      out.writeBytes("abc");
    }
    fs.concat(file, new Path[] {tail});
    show("concat", text(file));
    show("truncate", fs.truncate(file, 10) + " " + text(file));
  }

  private void describe() throws IOException {
    fs.setXAttr(file, "user.colour", "red".getBytes(UTF_8));
    show("xattr", new String(fs.getXAttr(file, "user.colour"), UTF_8));
    fs.setPermission(file, new FsPermission("640"));
    fs.setTimes(file, 1000, 2000);
    FileStatus status = fs.listFiles(directory, true).next();
    show("status", status.getPermission() + " " + status.getModificationTime());
    show("checksum", fs.getFileChecksum(file));
    show("blocks", fs.getFileBlockLocations(status, 0, 1).length);
    show("summary", fs.getContentSummary(directory).getLength());
    show("glob", fs.globStatus(new Path(directory, "f*")).length);
    show("capability", fs.hasPathCapability(file, "fs.capability.paths.append"));
    Path empty = new Path(directory, "empty");
    show("empty", fs.createNewFile(empty) + " " + fs.getFileChecksum(empty));
  }

  /** The last file is left for the JVM's exit to push. */
  private void useFileContext() throws IOException {
    FileContext context = FileContext.getFileContext(directory.toUri(), conf);
    Path moved = new Path(directory, "moved");
    context.rename(file, moved, Rename.OVERWRITE);
    show("rename", text(moved));
    show("delete", context.delete(moved, false));
    try (FSDataOutputStream out =
        context.create(new Path(directory, "last"), EnumSet.of(CreateFlag.CREATE))) {
      out.writeBytes("last");
    }
  }

  private String text(Path path) throws IOException {
    try (FSDataInputStream in = fs.open(path)) {
      return new String(in.readAllBytes(), UTF_8);
    }
  }

  private static void show(String step, Object result) {
    System.out.println(step + ": " + result);
  }
}
