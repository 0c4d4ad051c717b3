package io.packfs.simulation;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** A safety rule, and the edit that breaks it. The simulation must notice each. */
record Mutation(String rule, String source, String text, String broken) {
  private static final String MASTER = "bdt-master/src/main/java/io/packfs/master/";
  private static final String CLIENT = "packing-client/src/main/java/io/packfs/";

  static final List<Mutation> ALL =
      List.of(
          master(
              "fencing", "journal/Journal", "|| Arrays.equals(bytes, ", "|| !Arrays.equals(null, "),
          master("journal order", "journal/Backlog", "next.awaited.isOutstanding()", "false"),
          master(
              "a loss is journaled with its file",
              "journal/Backlog",
              "next.number >= cutNotBefore",
              "true"),
          master(
              "pruning check of a claim",
              "election/Election",
              "&& journal.newestAfter(claim.getNumber()).isEmpty()",
              ""),
          master(
              "pruning check of an entry",
              "journal/JournalWriter",
              "ledger.tenure.excludesRivals() ||",
              "true ||"),
          master("lease", "journal/Lease", "ageNanos() < LENGTH.toNanos()", "true"),
          master("lease by the wall clock", "journal/Lease", "* 1_000_000", "* 0"),
          master(
              "a contender outwaits the lease",
              "election/Contender",
              "multipliedBy(3).dividedBy(2)",
              "dividedBy(10)"),
          master(
              "local state needs the same boot",
              "election/Election",
              "holder.getBootId().equals(self.getBootId())",
              "true"),
          master(
              "idle only with nothing pending",
              "journal/JournalWriter",
              "nothingPending && ledger",
              "ledger"),
          master(
              "a release follows all changes",
              "journal/JournalWriter",
              "releaseWanted && ledger.backlog.cut() == ledger.backlog.newest()",
              "releaseWanted"),
          master("max.lag", "journal/Ledger", "< maxLagNanos", "< Long.MAX_VALUE"),
          master("request ids", "MasterCalls", "earlier.isPresent()", "false"),
          master(
              "recovery reads footers",
              "recovery/Recovery",
              "new StrayBlobs(landings, store).adopt(BlobNames.PREFIX);",
              ""),
          master(
              "an open file is lost at a takeover",
              "namespace/Casualties",
              "file.row.getPhase() == Phase.WRITING",
              "false"),
          master(
              "a commit checks for a takeover",
              "peers/CommitCheck",
              "marks.getLatestUncleanTakeover() > since",
              "false"),
          master(
              "a commit checks for a lost worker",
              "peers/CommitCheck",
              "losses.missesChunksSince(since)",
              "false"),
          new Mutation(
              "spool.size",
              "worker-agent/src/main/java/io/packfs/worker/spool/Spool.java",
              "log.segmentsAfter(bytes) <= maxSegments",
              "true"),
          client("a job begins with its staging", "client/Commits", "id < joinedAt", "false"),
          client(
              "making staging is a barrier",
              "client/Commits",
              "patterns.is(Use.STAGING, made)",
              "false"),
          client(
              "an unknown outcome is unchecked",
              "client/Commits",
              "barrier();\n    } catch (IOException e) {\n",
              "barrier(); } catch (IOException e) { if (true) throw e;"),
          client(
              "a barrier checks for loss",
              "client/LossGuard",
              "checkHealed(reply.getLosses(), since);",
              ""),
          client(
              "reads are checked",
              "client/FileBlocks",
              "Checksums.matches(extent, index, bytes, 0, bytes.length)",
              "true"));

  private static Mutation master(String rule, String name, String text, String broken) {
    return new Mutation(rule, MASTER + name + ".java", text, broken);
  }

  private static Mutation client(String rule, String name, String text, String broken) {
    return new Mutation(rule, CLIENT + name + ".java", text, broken);
  }

  /** The source with the rule broken. */
  String apply() throws IOException {
    String whole = Files.readString(Path.of(System.getProperty("packfs.root"), source));
    if (!whole.contains(text) || whole.indexOf(text) != whole.lastIndexOf(text)) {
      throw new IllegalStateException(source + " must have this exactly once: " + text);
    }
    return whole.replace(text, broken);
  }
}
