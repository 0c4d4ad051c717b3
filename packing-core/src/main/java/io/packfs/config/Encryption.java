package io.packfs.config;

/** How S3 is asked to encrypt an object. The names that users type are S3A's. */
public enum Encryption {
  /** Whatever the bucket does by default. */
  NONE("none"),
  SSE_S3("AES256"),
  SSE_KMS("SSE-KMS"),
  DSSE_KMS("DSSE-KMS");

  private final String text;

  Encryption(String text) {
    this.text = text;
  }

  static Encryption parse(String text) throws BadValue {
    for (Encryption choice : values()) {
      if (choice.text.equalsIgnoreCase(text)) {
        return choice;
      }
    }
    throw new BadValue(
        text.matches("(?i)SSE-C|CSE-.*")
            ? "is encryption that PackFS cannot do"
            : "is not a known choice",
        "Set fs.pack.s3.encryption.algorithm to AES256, SSE-KMS, DSSE-KMS or none");
  }

  static boolean namesKms(String text) {
    return SSE_KMS.text.equalsIgnoreCase(text) || DSSE_KMS.text.equalsIgnoreCase(text);
  }

  public boolean usesKms() {
    return this == SSE_KMS || this == DSSE_KMS;
  }

  @Override
  public String toString() {
    return text;
  }
}
