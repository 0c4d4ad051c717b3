package io.packfs.fuzz;

import com.google.protobuf.ByteString;
import io.packfs.blob.BlobId;
import io.packfs.blob.BlobLayout;
import io.packfs.blob.BlobNames;
import io.packfs.error.PackException;
import io.packfs.format.Envelope;
import io.packfs.format.JournalEntry;
import io.packfs.format.Manifest;
import io.packfs.format.VolumeObject;
import io.packfs.master.journal.Journal;
import io.packfs.rpc.Secret;
import io.packfs.store.Content;
import io.packfs.store.MemoryStore;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableMap;
import java.util.zip.CRC32C;
import java.util.zip.InflaterInputStream;

/** Replaces one object of the fixture, then opens the volume and uses it. */
final class StoredObjectTarget implements Target {
  /** The mode in which the bytes are a message, and get a valid envelope. */
  static final int SEALED = 1;

  private interface Trial {
    void run(Rig rig, byte[] object) throws IOException;
  }

  private final List<byte[]> originals;
  private final Trial trial;

  private StoredObjectTarget(List<byte[]> originals, Trial trial) {
    this.originals = originals;
    this.trial = trial;
  }

  static Target footer() throws IOException {
    Map.Entry<String, byte[]> newest =
        new Rig()
            .bucket.under(BlobNames.PREFIX).entrySet().stream()
                .max(
                    Comparator.comparingLong(
                        blob -> BlobNames.parse(blob.getKey()).orElseThrow().getTimestampMillis()))
                .orElseThrow();
    BlobId id = BlobNames.parse(newest.getKey()).orElseThrow();
    ByteString blob = ByteString.copyFrom(newest.getValue());
    int bodyBytes = (int) id.getFooterOffset();
    return new StoredObjectTarget(
        List.of(blob.substring(bodyBytes).toByteArray()),
        (rig, footer) -> {
          byte[] whole =
              blob.substring(0, bodyBytes).concat(ByteString.copyFrom(footer)).toByteArray();
          tourWith(rig, newest.getKey(), whole);
          BlobLayout.readFooter(rig.bucket, id);
        });
  }

  /** Each entry of the tail that has rows is tried as the entry after the newest. */
  static Target journalEntry() throws IOException {
    NavigableMap<String, byte[]> journal = new Rig().bucket.under("journal/");
    JournalEntry head = entry(journal.lastEntry().getValue());
    List<byte[]> originals = new ArrayList<>();
    for (byte[] stored : journal.values()) {
      JournalEntry old = entry(stored);
      if (old.getNumber() > head.getCheckpointNumber() && old.getRowsCount() > 0) {
        JournalEntry.Builder next = Journal.after(head, JournalEntry.Kind.CHANGES, 1);
        originals.add(Envelope.JOURNAL_ENTRY.wrap(next.addAllRows(old.getRowsList()).build()));
      }
    }
    String key = String.format(Locale.ROOT, "journal/%020d", head.getNumber() + 1);
    return new StoredObjectTarget(originals, (rig, entry) -> tourWith(rig, key, entry));
  }

  static Target manifest() throws IOException {
    return replacing("checkpoints/manifests/");
  }

  static Target volume() throws IOException {
    return replacing("volume");
  }

  static Target page() throws IOException {
    MemoryStore bucket = new Rig().bucket;
    Map.Entry<String, byte[]> stored = bucket.under("checkpoints/manifests/").lastEntry();
    Manifest manifest = Envelope.MANIFEST.unwrap(stored.getValue(), Manifest.parser(), "");
    String key = manifest.getPages(0).getObject();
    return new StoredObjectTarget(
        List.of(bucket.under("").get(key)),
        (rig, page) -> {
          Manifest.Builder resized = manifest.toBuilder();
          resized.getPagesBuilder(0).setLength(page.length);
          rig.bucket.put(stored.getKey(), Content.of(Envelope.MANIFEST.wrap(resized.build())));
          tourWith(rig, key, page);
        });
  }

  static Target secret() throws IOException {
    return new StoredObjectTarget(
        List.of(new Rig().bucket.under("").get("auth/secret")),
        (rig, secret) -> {
          rig.bucket.put("auth/secret", Content.of(secret));
          Secret.read(rig.bucket, VolumeObject.open(rig.bucket));
        });
  }

  private static Target replacing(String prefix) throws IOException {
    Map.Entry<String, byte[]> stored = new Rig().bucket.under(prefix).lastEntry();
    return new StoredObjectTarget(
        List.of(stored.getValue()), (rig, object) -> tourWith(rig, stored.getKey(), object));
  }

  private static JournalEntry entry(byte[] stored) throws PackException {
    return Envelope.JOURNAL_ENTRY.unwrap(stored, JournalEntry.parser(), "");
  }

  private static void tourWith(Rig rig, String key, byte[] object) throws IOException {
    rig.bucket.put(key, Content.of(object));
    new Tour(rig.restart()).take();
  }

  @Override
  public List<byte[]> seeds() {
    List<byte[]> seeds = new ArrayList<>();
    for (byte[] original : originals) {
      // Most seeds are sealed, since damage to the others ends at the checksum.
      byte[] message = messageIn(original);
      seeds.addAll(Collections.nCopies(5, Target.input(SEALED, message)));
      seeds.add(Target.input(0, original));
    }
    return seeds;
  }

  @Override
  public void run(byte mode, byte[] bytes) throws IOException {
    trial.run(new Rig(), (mode & SEALED) == 0 ? bytes : seal(bytes));
  }

  private static byte[] messageIn(byte[] envelope) {
    InputStream stored = new ByteArrayInputStream(envelope, 12, envelope.length - 16);
    try (InputStream in = envelope[7] == 0 ? stored : new InflaterInputStream(stored)) {
      return in.readAllBytes();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private byte[] seal(byte[] message) {
    ByteBuffer envelope = ByteBuffer.allocate(Envelope.OVERHEAD_BYTES + message.length);
    envelope.put(originals.get(0), 0, 6).putShort((short) 0).putInt(message.length).put(message);
    CRC32C crc = new CRC32C();
    crc.update(envelope.array(), 0, envelope.position());
    return envelope.putInt((int) crc.getValue()).array();
  }
}
