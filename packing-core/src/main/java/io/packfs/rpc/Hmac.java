package io.packfs.rpc;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.security.GeneralSecurityException;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** HMAC-SHA256, and the two steps of HKDF (RFC 5869) over it. */
final class Hmac {
  private static final String ALGORITHM = "HmacSHA256";

  private Hmac() {}

  /** Also HKDF-Extract, with {@code key} as the salt. */
  static byte[] of(byte[] key, byte[]... parts) throws GeneralSecurityException {
    Mac mac = Mac.getInstance(ALGORITHM);
    mac.init(new SecretKeySpec(key, ALGORITHM));
    for (byte[] part : parts) {
      mac.update(part);
    }
    return mac.doFinal();
  }

  /** HKDF-Expand to 32 bytes. Its info is the label and then the context. */
  static byte[] expand(byte[] key, String label, byte[] context) throws GeneralSecurityException {
    return of(key, label.getBytes(US_ASCII), context, new byte[] {1});
  }
}
