package io.packfs.config;

import com.google.common.base.CaseFormat;
import com.google.common.base.Splitter;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/** Turns trimmed text into a value. */
interface Syntax<T> {
  T parse(String text) throws BadValue;

  static Syntax<String> text() {
    return text -> text;
  }

  /** A secret that is too long to guess, and fits in an HTTP header. */
  static String token(String text) throws BadValue {
    if (!text.matches("[!-~]{16,}")) {
      throw new BadValue("is not a token", "Use 16 or more ASCII characters, with no spaces");
    }
    return text;
  }

  /** A signature's header has it between separators. */
  static String accessKey(String text) throws BadValue {
    if (!text.matches("[-\\w.@+]+")) {
      throw new BadValue("is not an access key", "Use ASCII letters, digits, and any of -_.@+");
    }
    return text;
  }

  static boolean trueOrFalse(String text) throws BadValue {
    if (!text.equalsIgnoreCase("true") && !text.equalsIgnoreCase("false")) {
      throw new BadValue("is not a truth value", "Use true or false");
    }
    return Boolean.parseBoolean(text);
  }

  static Syntax<Integer> count(int least, int most) {
    String remedy = "Use a whole number from " + least + " to " + most;
    return text -> {
      if (!text.matches("[-+]?[0-9]+")) {
        throw new BadValue("is not a whole number", remedy);
      }
      BigInteger count = new BigInteger(text);
      if (count.compareTo(BigInteger.valueOf(least)) < 0
          || count.compareTo(BigInteger.valueOf(most)) > 0) {
        throw new BadValue("is out of range", remedy);
      }
      return count.intValue();
    };
  }

  static <E extends Enum<E>> Syntax<E> oneOf(Class<E> type) {
    return text -> {
      for (E choice : type.getEnumConstants()) {
        if (choice.name().equalsIgnoreCase(text)) {
          return choice;
        }
      }
      String choices =
          Arrays.stream(type.getEnumConstants())
              .map(choice -> choice.name().toLowerCase(Locale.ROOT))
              .collect(Collectors.joining(", "));
      throw new BadValue("is not a known choice", "Use one of: " + choices);
    };
  }

  /** Separated by commas. */
  static List<String> names(String text) {
    return Splitter.on(',').trimResults().omitEmptyStrings().splitToList(text);
  }

  /** From S3A's name to the header's. */
  static String cannedAcl(String text) throws BadValue {
    String acl = CaseFormat.UPPER_CAMEL.to(CaseFormat.LOWER_HYPHEN, text);
    if (!acl.matches(
        "private|public-read(-write)?|(authenticated|aws-exec)-read|log-delivery-write|bucket-owner-(read|full-control)")) {
      throw new BadValue("is not a canned ACL", "Use one such as BucketOwnerFullControl");
    }
    return acl;
  }
}
