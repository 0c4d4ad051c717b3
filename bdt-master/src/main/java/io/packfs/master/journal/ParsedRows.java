package io.packfs.master.journal;

import com.google.protobuf.MessageLite;
import com.google.protobuf.Parser;
import io.packfs.table.Key;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * Saves parsing the same rows again and again: the directories along a busy path, and the files
 * that are open. It goes by the identity of a value's bytes, so it is never stale. Not thread-safe.
 */
final class ParsedRows {
  private static final int SLOTS = 1024;

  private final byte[][] values = new byte[SLOTS][];
  private final @Nullable MessageLite[] messages = new MessageLite[SLOTS];

  byte[] serialize(Key key, MessageLite message) {
    byte[] value = message.toByteArray();
    remember(key, value, message);
    return value;
  }

  @SuppressWarnings({"unchecked", "ReferenceEquality"}) // Its parser shows a message's type.
  <T extends MessageLite> T parse(Key key, byte[] value, Parser<T> parser) throws IOException {
    MessageLite known = messages[slot(key)];
    if (values[slot(key)] == value && known != null && known.getParserForType() == parser) {
      return (T) known;
    }
    T message = parser.parseFrom(value);
    remember(key, value, message);
    return message;
  }

  private void remember(Key key, byte[] value, MessageLite message) {
    values[slot(key)] = value;
    messages[slot(key)] = message;
  }

  private static int slot(Key key) {
    int hash = key.hashCode();
    return (hash ^ hash >>> 16) & (SLOTS - 1);
  }
}
