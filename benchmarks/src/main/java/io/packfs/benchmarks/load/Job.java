package io.packfs.benchmarks.load;

/** One command to a JVM under test. It travels as a line of JSON. */
public final class Job {
  /** What to do. Those on files take the numbers from {@code first} on, under {@code tree}. */
  public enum Verb {
    OPEN,
    CLOSE,
    CREATE,
    /** With an {@code hsync} before each close. */
    CREATE_DURABLY,
    READ_AS_WRITTEN,
    READ_AS_LISTED,
    READ_AT_RANDOM,
    RENAME,
    DELETE
  }

  /** What came of a job. */
  public static final class Outcome {
    public final long files;
    public final double seconds;

    Outcome(long files, double seconds) {
      this.files = files;
      this.seconds = seconds;
    }
  }

  final Verb verb;
  final String tree;
  String destination = "";
  long first;
  long files = 1;
  long fileBytes = 1;
  int threads = 1;
  int seconds = Integer.MAX_VALUE;

  public Job(Verb verb, String tree) {
    this.verb = verb;
    this.tree = tree;
  }

  public Job(Verb verb) {
    this(verb, "");
  }

  public Job to(String destination) {
    this.destination = destination;
    return this;
  }

  public Job from(long first) {
    this.first = first;
    return this;
  }

  public Job files(long files, long fileBytes) {
    this.files = files;
    this.fileBytes = fileBytes;
    return this;
  }

  public Job threads(int threads) {
    this.threads = threads;
    return this;
  }

  /** No file is begun after this long. */
  public Job within(int seconds) {
    this.seconds = seconds;
    return this;
  }

  public long fileBytes() {
    return fileBytes;
  }
}
