package io.packfs.protocol;

import static io.packfs.protocol.Call.Trait.CHANGE;
import static io.packfs.protocol.Call.Trait.DURING_RECOVERY;
import static io.packfs.protocol.Call.Trait.FOR_READERS;
import static io.packfs.protocol.Call.Trait.OPENS_FILE;
import static io.packfs.protocol.Call.Trait.OWN_LINK;
import static io.packfs.protocol.Call.Trait.STARTS_TO_WRITE;
import static io.packfs.protocol.Call.Trait.TO_EXTENTS_WORKER;
import static io.packfs.protocol.Call.Trait.TO_WRITERS_WORKER;
import static io.packfs.protocol.Codec.BYTES;
import static io.packfs.protocol.Codec.FLAG;
import static io.packfs.protocol.Codec.NOTHING;
import static io.packfs.protocol.Codec.NUMBER;
import static io.packfs.protocol.Codec.TEXT;
import static io.packfs.protocol.Codec.message;

import com.google.protobuf.ByteString;
import com.google.protobuf.MessageLite;
import com.google.protobuf.Parser;
import com.google.protobuf.UnsafeByteOperations;
import io.packfs.blob.BlobRange;
import io.packfs.blob.Chunk;
import io.packfs.blob.ChunkRules;
import io.packfs.blob.Extent;
import io.packfs.blob.PushedBlob;
import io.packfs.blob.Write;
import io.packfs.env.Environment.Work;
import io.packfs.error.Failures.Action;
import io.packfs.error.PackException;
import io.packfs.error.PackException.Kind;
import io.packfs.format.Malformed;
import io.packfs.protocol.Call.Trait;
import java.io.IOException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/**
 * Every call between client, master and worker. Paths are absolute and normalized. Each call to the
 * master is atomic, and visible to all once it returns.
 */
public final class Calls {
  /** The question or answer of a call that has none. */
  public static final Nothing NONE = Nothing.getDefaultInstance();

  /** What a master takes in even when blocked writers have filled its memory for calls. */
  private static final int LARGEST_REPORT_BYTES = 200 * 1024;

  private static final Map<String, Call<?, ?>> BY_NAME = new LinkedHashMap<>();

  // Reads, which MasterCalls answers from the table.

  public static final Call<String, Inode> STATUS =
      declare("status", TEXT, message(Inode.parser()), FOR_READERS).checking(CallRules::readable);
  public static final Call<ListChildren, Listing> LIST =
      declare("list", message(ListChildren.parser()), message(Listing.parser()), FOR_READERS)
          .checking(list -> CallRules.readable(list.getPath(), list.getAfter()));
  public static final Call<ListExtents, ExtentList> EXTENTS =
      declare("extents", message(ListExtents.parser()), message(ExtentList.parser()), FOR_READERS)
          .checking(list -> ChunkRules.checkOffset(list.getOffset()));
  public static final Call<String, ExtendedAttributes> EXTENDED_ATTRIBUTES =
      declare("extended_attributes", TEXT, message(ExtendedAttributes.parser()), FOR_READERS)
          .checking(CallRules::readable);

  /** The object at a path, with its extended attributes. */
  public static final Call<String, Described> DESCRIBE =
      declare("describe", TEXT, message(Described.parser()), FOR_READERS)
          .checking(CallRules::readable);

  public static final Call<ListKeys, Listing> LIST_KEYS =
      declare("list_keys", message(ListKeys.parser()), message(Listing.parser()), FOR_READERS)
          .checking(
              list ->
                  CallRules.readable(
                      list.getRoot(), list.getPrefix(), list.getDelimiter(), list.getAfter()));

  public static final Call<Nothing, Long> STORED_BYTES =
      declare("stored_bytes", NOTHING, NUMBER, FOR_READERS);

  /** What is known of the contents without a count: blobs, lost files and losses. */
  public static final Call<Nothing, Contents> SUMMARY =
      declare("summary", NOTHING, message(Contents.parser()), FOR_READERS);

  /** The file with this id, wherever it is now. It costs a scan of the table. */
  public static final Call<Long, Optional<Inode>> FIND_FILE =
      declare("find_file", NUMBER, message(Inode.parser()).optional(), FOR_READERS);

  // Changes, which MasterCalls answers.

  public static final Call<Create, Opened> CREATE =
      declare(
              "create",
              message(Create.parser()),
              message(Opened.parser()),
              CHANGE,
              STARTS_TO_WRITE,
              OPENS_FILE)
          .checking(create -> CallRules.owned(create.getPath(), create.getOwner()));
  public static final Call<String, Opened> APPEND =
      declare("append", TEXT, message(Opened.parser()), CHANGE, STARTS_TO_WRITE, OPENS_FILE)
          .checking(CallRules::append);

  /** Adds a chunk that a worker has spooled. */
  public static final Call<Chunk, Nothing> EXTEND =
      change("extend", Chunk.parser()).checking(ChunkRules::checkChunk);

  /** Adds a blob that holds the next slice of a large file. */
  public static final Call<PushedBlob, Nothing> EXTEND_WITH_SLICE =
      change("extend_with_slice", PushedBlob.parser()).checking(CallRules::slice);

  /** Notes that the file, which must have this length, is a log: readable if cut short. */
  public static final Call<MarkSynced, Nothing> MARK_SYNCED =
      change("mark_synced", MarkSynced.parser());

  /** Ends a write that failed. As on HDFS, the file ends at its last acknowledged byte. */
  public static final Call<Write, Nothing> ABANDON = change("abandon", Write.parser());

  /** As {@link #ABANDON}, but a file that this write created is deleted. */
  public static final Call<Write, Nothing> DISCARD = change("discard", Write.parser());

  /** Ends whoever's write of a file at its last acknowledged byte. That stream fails. */
  public static final Call<String, Nothing> RECOVER_LEASE =
      declare("recover_lease", TEXT, NOTHING, CHANGE).checking(CallRules::changeable);

  /** Gives each file of a put its write, or its refusal. No file has its name yet. */
  public static final Call<Puts, Puts> GRANT_PUTS =
      declare(
          "grant_puts", message(Puts.parser()), message(Puts.parser()), CHANGE, STARTS_TO_WRITE);

  /** Gives each spooled file its name, or its refusal. */
  public static final Call<Puts, Puts> LINK_PUTS =
      declare("link_puts", message(Puts.parser()), message(Puts.parser()), CHANGE)
          .checking(CallRules::spooledPuts);

  /** Makes an object of others' bytes, and answers with it. */
  public static final Call<Join, Inode> JOIN =
      declare("join", message(Join.parser()), message(Inode.parser()), CHANGE, STARTS_TO_WRITE)
          .checking(CallRules::join);

  public static final Call<Puts, Puts> REMOVE_OBJECTS =
      declare("remove_objects", message(Puts.parser()), message(Puts.parser()), CHANGE)
          .checking(CallRules::removals);

  /** Answers how many directories it made. */
  public static final Call<MakeDirectory, Long> MAKE_DIRECTORY =
      declare("make_directory", message(MakeDirectory.parser()), NUMBER, CHANGE, STARTS_TO_WRITE)
          .checking(make -> CallRules.owned(make.getPath(), make.getOwner()));

  public static final Call<Rename, Departure> RENAME =
      declare("rename", message(Rename.parser()), message(Departure.parser()), CHANGE)
          .checking(move -> CallRules.changeable(move.getSource(), move.getTarget()));
  public static final Call<Delete, Departure> DELETE =
      declare("delete", message(Delete.parser()), message(Departure.parser()), CHANGE)
          .checking(delete -> CallRules.changeable(delete.getPath()));

  public static final Call<SetAttributes, Nothing> SET_ATTRIBUTES =
      change("set_attributes", SetAttributes.parser())
          .checking(set -> CallRules.owned(set.getPath(), set.getOwner(), set.getGroup()));
  public static final Call<SetExtendedAttribute, Nothing> SET_EXTENDED_ATTRIBUTE =
      change("set_extended_attribute", SetExtendedAttribute.parser())
          .checking(set -> CallRules.changeable(set.getPath()));

  /** Answers false, and changes nothing, if the file is not as the question describes it. */
  public static final Call<Truncate, Boolean> TRUNCATE =
      declare("truncate", message(Truncate.parser()), FLAG, CHANGE).checking(CallRules::truncate);

  public static final Call<Concat, Nothing> CONCAT =
      change("concat", Concat.parser()).checking(CallRules::concat);
  public static final Call<String, Long> CUT_LOST_END =
      declare("cut_lost_end", TEXT, NUMBER, CHANGE).checking(CallRules::changeable);
  public static final Call<Snapshot, Nothing> CREATE_SNAPSHOT =
      change("create_snapshot", Snapshot.parser()).checking(CallRules::snapshot);
  public static final Call<Snapshot, Nothing> RENAME_SNAPSHOT =
      change("rename_snapshot", Snapshot.parser()).checking(CallRules::snapshot);
  public static final Call<Snapshot, Nothing> DELETE_SNAPSHOT =
      change("delete_snapshot", Snapshot.parser()).checking(CallRules::snapshot);

  // Safety, membership and upkeep, which MasterCalls answers.

  /** Returns once all that was acknowledged is in the bucket. Fails over its sender's own loss. */
  public static final Call<Nothing, Nothing> BARRIER =
      declare("barrier", NOTHING, NOTHING, FOR_READERS);

  public static final Call<Commit, Nothing> COMMIT =
      declare("commit", message(Commit.parser()), NOTHING)
          .checking(
              commit ->
                  CallRules.readable(commit.getPath(), commit.getStaging(), commit.getTable()));
  public static final Call<Nothing, LossReport> LOSSES =
      declare("losses", NOTHING, message(LossReport.parser()), FOR_READERS);
  public static final Call<Nothing, LossReport> ACCEPT_LOSSES =
      declare("accept_losses", NOTHING, message(LossReport.parser()));

  /** Answers the newest id. A replica then reads the journal to its end. */
  public static final Call<Nothing, Long> PING = declare("ping", NOTHING, NUMBER, FOR_READERS);

  /** Shows that the master lives. */
  public static final Call<Nothing, Nothing> GREET =
      declare("greet", NOTHING, NOTHING, FOR_READERS, DURING_RECOVERY);

  /** The client lives, with its open files, its jobs and the copies that it keeps. */
  public static final Call<Renewal, Standing> RENEW =
      declare(
          "renew",
          message(Renewal.parser()),
          message(Standing.parser()),
          OWN_LINK,
          DURING_RECOVERY);

  /** Brings a new master some of the changes that the client keeps. */
  public static final Call<Replays, Nothing> REPLAY =
      declare("replay", message(Replays.parser()), NOTHING, OWN_LINK, DURING_RECOVERY);

  /** The client signs off. The question says that no late copy of a request can follow. */
  public static final Call<Boolean, Nothing> LEAVE = declare("leave", FLAG, NOTHING);

  /** Undoes the create or append that had this call's id, or keeps it from happening. */
  public static final Call<Nothing, Nothing> CANCEL = declare("cancel", NOTHING, NOTHING);

  public static final Call<Heartbeat, Long> HEARTBEAT =
      declare("heartbeat", message(Heartbeat.parser()), NUMBER, OWN_LINK);

  /** Tells of a pushed blob. A large footer does not travel: the master reads it from the store. */
  public static final Call<PushedBlob, Nothing> ADOPT_BLOB =
      declare(
              "adopt_blob",
              message(PushedBlob.parser()).as(Calls::withoutLargeFooter, blob -> blob),
              NOTHING,
              OWN_LINK)
          .checking(ChunkRules::checkBlob);

  public static final Call<GatewayCounts, Nothing> COUNT_GATEWAY =
      declare("count_gateway", message(GatewayCounts.parser()), NOTHING);

  public static final Call<UsageReport, Nothing> REPORT_USAGE =
      declare("report_usage", message(UsageReport.parser()), NOTHING);

  public static final Call<Nothing, WorkerList> WORKERS =
      declare("workers", NOTHING, message(WorkerList.parser()), FOR_READERS);
  public static final Call<Collect, CollectReport> COLLECT =
      declare("collect", message(Collect.parser()), message(CollectReport.parser()));
  public static final Call<Nothing, Activity> ACTIVITY =
      declare("activity", NOTHING, message(Activity.parser()), FOR_READERS, DURING_RECOVERY);

  /** A count that began at most this long ago. The master holds the answer for a moment. */
  public static final Call<Duration, Contents> CONTENTS =
      declare(
          "contents",
          NUMBER.as(Duration::toMillis, Duration::ofMillis),
          message(Contents.parser()),
          FOR_READERS);

  // Those that Worker answers.

  /** Spools a chunk, and passes it on as {@link #EXTEND}. It waits while the spool is full. */
  public static final Call<ChunkBytes, Nothing> WRITE =
      declare("write", message(ChunkBytes.parser()), NOTHING, CHANGE, TO_WRITERS_WORKER)
          .checking(write -> CallRules.bytes(write.getChunk(), write.getBytes()));

  /** Spools granted files, and passes them on as {@link #LINK_PUTS}. */
  public static final Call<Puts, Puts> PUT =
      declare("put", message(Puts.parser()), message(Puts.parser()), CHANGE, TO_WRITERS_WORKER)
          .checking(CallRules::puts);

  /** The file's own bytes, checked, unless the spool no longer has them. */
  public static final Call<Extent, Optional<byte[]>> READ =
      declare(
              "read",
              message(Extent.parser()),
              BYTES
                  .<byte[]>as(UnsafeByteOperations::unsafeWrap, ByteString::toByteArray)
                  .optional(),
              FOR_READERS,
              TO_EXTENTS_WORKER)
          .checking(CallRules::extent);

  /** Where an extent that was buffered lies now, if its worker knows. */
  public static final Call<Extent, Optional<BlobRange>> LOCATE =
      declare(
              "locate",
              message(Extent.parser()),
              message(BlobRange.parser()).optional(),
              FOR_READERS,
              TO_EXTENTS_WORKER)
          .checking(ChunkRules::checkExtent);

  /** A daemon keeps these for their primary. Its key stands for the proof of a writer. */
  public static final Call<Copies, Nothing> COPY =
      declare("copy", message(Copies.parser()), NOTHING, OWN_LINK);

  // Those that HostGate answers, before the master sees anything.

  /** Asks the host to release the volume. The question says not to wait for an idle moment. */
  public static final Call<Boolean, Boolean> HAND_OVER = declare("hand_over", FLAG, FLAG);

  public static final Call<Nothing, HostDescription> DESCRIBE_HOST =
      declare("describe_host", NOTHING, message(HostDescription.parser()), FOR_READERS);

  /** The host puts an object in its store for the caller to look for, and answers its nonce. */
  public static final Call<Nothing, ByteString> PUT_SIGN =
      declare("put_sign", NOTHING, BYTES, FOR_READERS);

  /** Answers whether that object was still there. */
  public static final Call<ByteString, Boolean> REMOVE_SIGN =
      declare("remove_sign", BYTES, FLAG, FOR_READERS);

  /** A nonce for the caller's proof, unless it is known as a writer. */
  public static final Call<Nothing, Optional<ByteString>> CHALLENGE =
      declare("challenge", NOTHING, BYTES.optional(), FOR_READERS);

  /** Answers whether the proof with this nonce is in the host's store. */
  public static final Call<ByteString, Boolean> CHECK_PROOF =
      declare("check_proof", BYTES, FLAG, FOR_READERS);

  /** Answers whether a certificate is a writer's. */
  public static final Call<ByteString, Boolean> VOUCH = declare("vouch", BYTES, FLAG, FOR_READERS);

  private Calls() {}

  public static List<Call<?, ?>> all() {
    return List.copyOf(BY_NAME.values());
  }

  /** Has the service answer a request from the process with this certificate. */
  public static Reply serve(Service service, ByteString certificate, ByteString bytes)
      throws IOException {
    return serve(call -> service, certificate, bytes, Work::run);
  }

  /** As {@link #serve(Service, ByteString, ByteString)}, with a service for each call. */
  public static Reply serve(
      Function<Call<?, ?>, Service> services,
      ByteString certificate,
      ByteString bytes,
      Action<Work> beforeReply)
      throws IOException {
    try {
      Request request = Malformed.parse(Request.parser(), bytes);
      Call<?, ?> call = BY_NAME.get(request.getCall());
      if (call == null) {
        throw unknown(request.getCall());
      }
      CallContext context = new CallContext(request.getClient());
      context.certificate = certificate;
      context.beforeReply = beforeReply;
      context.sender = request.getSender();
      context.id = request.hasId() ? request.getId() : null;
      return serve(services.apply(call), call, request, context);
    } catch (Malformed e) {
      throw CallRules.malformed(e);
    }
  }

  private static <Q, A> Reply serve(
      Service service, Call<Q, A> call, Request request, CallContext context)
      throws IOException, Malformed {
    return call.toReply(service.call(call, call.questionIn(request), context), context);
  }

  /** The files that a link did not refuse, which are all that its replay may have. */
  public static Puts linkedOf(Puts asked, Puts outcomes) {
    Puts.Builder linked = Puts.newBuilder();
    for (int i = 0; i < outcomes.getFilesCount(); i++) {
      if (outcomes.getFiles(i).getRefusalKind().isEmpty()) {
        linked.addFiles(asked.getFiles(i));
      }
    }
    return linked.build();
  }

  static PackException unknown(String name) {
    return Kind.NEWER_FORMAT.failure(
        "A process was asked for a call that it does not know (%s). Run the same PackFS release in"
            + " every process of the volume.",
        CallRules.shown(name));
  }

  private static PushedBlob withoutLargeFooter(PushedBlob blob) {
    return blob.getSerializedSize() <= LARGEST_REPORT_BYTES
        ? blob
        : blob.toBuilder().clearFooter().build();
  }

  private static <Q extends MessageLite> Call<Q, Nothing> change(String name, Parser<Q> question) {
    return declare(name, message(question), NOTHING, CHANGE);
  }

  private static <Q, A> Call<Q, A> declare(
      String name, Codec<Q> question, Codec<A> answer, Trait... traits) {
    Call<Q, A> call = new Call<>(name, question, answer, Set.of(traits));
    BY_NAME.put(name, call);
    return call;
  }
}
