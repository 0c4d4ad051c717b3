package io.packfs.rpc;

import java.io.IOException;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;

/** The contents of a stream of records. No byte comes out before its record has been checked. */
final class DecryptedBytes implements ByteSource {
  private final ByteSource records;
  private final RecordCipher cipher;
  private final ByteBuffer prefix = ByteBuffer.allocate(Short.BYTES);
  private final byte[] record = new byte[Limits.RECORD_BYTES + RecordCipher.TAG_BYTES];
  private final ByteBuffer plain = ByteBuffer.allocate(record.length).limit(0);
  private int prefixEnd;
  private int recordEnd;

  DecryptedBytes(ByteSource records, RecordCipher cipher) {
    this.records = records;
    this.cipher = cipher;
  }

  @Override
  public int fill(byte[] target, int from, int to) throws IOException {
    int end = from;
    while (end < to && (plain.hasRemaining() || openNextRecord())) {
      int length = Math.min(to - end, plain.remaining());
      plain.get(target, end, length);
      end += length;
    }
    return end;
  }

  private boolean openNextRecord() throws IOException {
    prefixEnd = records.fill(prefix.array(), prefixEnd, Short.BYTES);
    if (prefixEnd < Short.BYTES) {
      return false;
    }
    int length = Short.toUnsignedInt(prefix.getShort(0));
    if (length <= RecordCipher.TAG_BYTES || length > record.length) {
      throw new ProtocolException("it sent a record of " + length + " bytes");
    }
    recordEnd = records.fill(record, recordEnd, length);
    if (recordEnd < length) {
      return false;
    }
    prefixEnd = 0;
    recordEnd = 0;
    try {
      plain.clear().limit(cipher.open(record, length, plain.array()));
      return true;
    } catch (GeneralSecurityException e) {
      plain.limit(0);
      throw new ProtocolException("its bytes were changed on the way (" + e + ")");
    }
  }
}
