package io.packfs.benchmarks.load;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.security.GeneralSecurityException;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Base64;
import java.util.Locale;
import java.util.Map;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** One bare PUT or GET an object. Version 2 signatures spare both ends from hashing the body. */
final class RawStorage implements Storage {
  private static final DateTimeFormatter DATE =
      DateTimeFormatter.ofPattern("EEE, dd MMM yyyy HH:mm:ss 'GMT'", Locale.US)
          .withZone(ZoneOffset.UTC);
  private static final String TYPE = "application/octet-stream";

  private final URI bucket;
  private final String accessKey;
  private final SecretKeySpec secretKey;

  RawStorage(URI bucket, Map<String, String> settings) {
    this.bucket = bucket;
    accessKey = requireNonNull(settings.get("fs.s3a.access.key"));
    String secret = requireNonNull(settings.get("fs.s3a.secret.key"));
    secretKey = new SecretKeySpec(secret.getBytes(UTF_8), "HmacSHA1");
  }

  @Override
  public OutputStream create(String path, long bytes) throws IOException {
    HttpURLConnection put = request("PUT", path);
    put.setDoOutput(true);
    put.setFixedLengthStreamingMode(bytes);
    return new FilterOutputStream(put.getOutputStream()) {
      @Override
      public void write(byte[] block, int offset, int length) throws IOException {
        out.write(block, offset, length);
      }

      @Override
      public void close() throws IOException {
        out.close();
        put.getInputStream().close(); // Throws if the status is an error.
      }
    };
  }

  @Override
  public InputStream open(String path) throws IOException {
    return request("GET", path).getInputStream();
  }

  private HttpURLConnection request(String verb, String path) throws IOException {
    URI object = URI.create(bucket + path);
    String date = DATE.format(Instant.now());
    HttpURLConnection request = (HttpURLConnection) object.toURL().openConnection(Proxy.NO_PROXY);
    request.setRequestMethod(verb);
    request.setRequestProperty("Content-Type", TYPE);
    request.setRequestProperty("Date", date);
    String signature = sign(String.join("\n", verb, "", TYPE, date, object.getPath()));
    request.setRequestProperty("Authorization", "AWS " + accessKey + ":" + signature);
    return request;
  }

  private String sign(String text) throws IOException {
    try {
      Mac mac = Mac.getInstance(secretKey.getAlgorithm());
      mac.init(secretKey);
      return Base64.getEncoder().encodeToString(mac.doFinal(text.getBytes(UTF_8)));
    } catch (GeneralSecurityException e) {
      throw new IOException("Cannot sign a request", e);
    }
  }
}
