package io.packfs.protocol;

import com.google.protobuf.ByteString;
import io.packfs.blob.Blocks;
import io.packfs.blob.ChunkRules;
import io.packfs.error.PackException;
import io.packfs.error.PackException.Kind;
import io.packfs.format.Malformed;
import java.util.ArrayList;
import java.util.List;

/**
 * What a master or a worker asks of a request before it acts. So nothing that it stores is refused
 * when read back, and no reply outgrows a frame. docs/limits.md lists the limits.
 */
public final class RequestRules {
  /** Of a path that is made or written to. */
  public static final int MAX_NEW_PATH_CHARS = 8000;

  /** Higher, because renaming a directory lengthens the paths beneath it. */
  private static final int MAX_PATH_CHARS = 64_000;

  private static final int MAX_OWNER_CHARS = 256;
  private static final int MAX_CONCAT_SOURCES = 50_000;
  private static final int MAX_CONCAT_BYTES = 15 << 20;
  private static final int SHOWN_CHARS = 200;

  private RequestRules() {}

  public static Request parse(ByteString bytes) throws PackException {
    try {
      return Malformed.parse(Request.parser(), bytes);
    } catch (Malformed e) {
      throw malformed(e);
    }
  }

  public static void check(Request request) throws PackException {
    try {
      checkCall(request);
    } catch (Malformed e) {
      throw malformed(e);
    }
  }

  /** As much of a caller's text as an error should repeat. */
  public static String shown(String text) {
    return text.length() <= SHOWN_CHARS ? text : text.substring(0, SHOWN_CHARS) + "...";
  }

  private static void checkCall(Request request) throws PackException, Malformed {
    for (String path : pathsOf(request)) {
      checkPath(path, MAX_PATH_CHARS);
      if (Requests.isChange(request) && SnapshotPaths.isInside(path)) {
        throw new PackException(
            Kind.READ_ONLY,
            "Cannot change "
                + shown(path)
                + ": the name .snapshot is kept for snapshots, which are read-only. Copy the files"
                + " out, or use -deleteSnapshot");
      }
    }
    switch (request.getCallCase()) {
      case CREATE:
        checkOwner(request.getCreate().getOwner(), request.getCreate().getPath());
        break;
      case MAKE_DIRECTORY:
        checkOwner(request.getMakeDirectory().getOwner(), request.getMakeDirectory().getPath());
        break;
      case SET_ATTRIBUTES:
        checkOwner(request.getSetAttributes().getOwner(), request.getSetAttributes().getPath());
        checkOwner(request.getSetAttributes().getGroup(), request.getSetAttributes().getPath());
        break;
      case APPEND:
        checkPath(request.getAppend(), MAX_NEW_PATH_CHARS);
        break;
      case CONCAT:
        checkConcat(request.getConcat());
        break;
      case TRUNCATE:
        ChunkRules.checkOffset(request.getTruncate().getLength());
        break;
      case EXTENTS:
        ChunkRules.checkOffset(request.getExtents().getOffset());
        break;
      case EXTEND:
        ChunkRules.checkChunk(request.getExtend());
        break;
      case EXTEND_WITH_SLICE:
        ChunkRules.checkBlob(request.getExtendWithSlice());
        Malformed.unless(
            request.getExtendWithSlice().getFooter().getChunksCount() == 1,
            "a slice is not one chunk");
        break;
      case HEARTBEAT:
        ChunkRules.checkBlob(request.getHeartbeat().getBlob());
        break;
      case WRITE:
        ChunkBytes write = request.getWrite();
        ChunkRules.checkChunk(write.getChunk());
        Malformed.unless(
            Blocks.isKnown(write.getChunk().getExtent()), "a chunk's encoding is unknown");
        Malformed.unless(
            Blocks.storedLength(write.getChunk().getExtent()) == write.getBytes().size(),
            "a chunk's length is not that of its bytes");
        break;
      case READ:
        ChunkRules.checkExtent(request.getRead());
        Malformed.unless(Blocks.isKnown(request.getRead()), "an extent's encoding is unknown");
        break;
      case LOCATE:
        ChunkRules.checkExtent(request.getLocate());
        break;
      default:
        break;
    }
  }

  private static List<String> pathsOf(Request request) {
    switch (request.getCallCase()) {
      case STATUS:
        return List.of(request.getStatus());
      case LIST:
        return List.of(request.getList().getPath(), request.getList().getAfter());
      case EXTENDED_ATTRIBUTES:
        return List.of(request.getExtendedAttributes());
      case CREATE:
        return List.of(request.getCreate().getPath());
      case MAKE_DIRECTORY:
        return List.of(request.getMakeDirectory().getPath());
      case RENAME:
        return List.of(request.getRename().getSource(), request.getRename().getTarget());
      case DELETE:
        return List.of(request.getDelete().getPath());
      case SET_ATTRIBUTES:
        return List.of(request.getSetAttributes().getPath());
      case SET_EXTENDED_ATTRIBUTE:
        return List.of(request.getSetExtendedAttribute().getPath());
      case TRUNCATE:
        return List.of(request.getTruncate().getPath());
      case CONCAT:
        List<String> paths = new ArrayList<>(request.getConcat().getSourcesList());
        paths.add(request.getConcat().getTarget());
        return paths;
      case APPEND:
        return List.of(request.getAppend());
      case CREATE_SNAPSHOT:
        return List.of(request.getCreateSnapshot().getDirectory());
      case RENAME_SNAPSHOT:
        return List.of(request.getRenameSnapshot().getDirectory());
      case DELETE_SNAPSHOT:
        return List.of(request.getDeleteSnapshot().getDirectory());
      case CUT_LOST_END:
        return List.of(request.getCutLostEnd());
      case COMMIT:
        return List.of(request.getCommit().getPath());
      default:
        return List.of();
    }
  }

  private static void checkPath(String path, int maxChars) throws PackException {
    if (path.length() > maxChars) {
      throw new PackException(
          Kind.INVALID_PATH,
          "Invalid path " + shown(path) + ": use at most " + maxChars + " characters");
    }
  }

  private static void checkOwner(String name, String path) throws PackException {
    if (name.length() > MAX_OWNER_CHARS) {
      throw new PackException(
          Kind.INVALID_ARGUMENT,
          "Cannot set the owner or group of "
              + shown(path)
              + ": use names of at most "
              + MAX_OWNER_CHARS
              + " characters");
    }
  }

  private static void checkConcat(Concat concat) throws PackException {
    if (concat.getSourcesCount() > MAX_CONCAT_SOURCES
        || concat.getSerializedSize() > MAX_CONCAT_BYTES) {
      throw new PackException(
          Kind.INVALID_ARGUMENT,
          String.format(
              "Cannot concatenate onto %s: name at most %s sources, in %s MiB of paths, at a time",
              shown(concat.getTarget()), MAX_CONCAT_SOURCES, MAX_CONCAT_BYTES >> 20));
    }
  }

  private static PackException malformed(Malformed cause) {
    return new PackException(
        Kind.INVALID_ARGUMENT,
        "A request is malformed: "
            + cause.why()
            + ". Run the same PackFS release in every process of the volume.");
  }
}
