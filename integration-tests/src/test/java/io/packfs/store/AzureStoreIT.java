package io.packfs.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.hash.Hashing;
import io.packfs.harness.Machine;
import io.packfs.harness.Ports;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.Base64;
import java.util.Map;

class AzureStoreIT extends OtherStoreContract {
  private static final byte[] KEY = "the key of the tests' account".getBytes(UTF_8);
  private static final String KEY_TEXT = Base64.getEncoder().encodeToString(KEY);

  @Override
  Map<String, String> start(Machine server) throws Exception {
    int port = Ports.free();
    server.shell(
        "exec %s/node_modules/.bin/azurite-blob --blobHost 127.0.0.1 --blobPort %d --inMemoryPersistence"
                .formatted(TOOLS, port)
            + " --disableTelemetry --skipApiVersionCheck --silent",
        Map.of("AZURITE_ACCOUNTS", "account:" + KEY_TEXT));
    Ports.awaitOpen(port);
    String endpoint = "http://127.0.0.1:" + port + "/account";
    makeContainer(endpoint);
    return Map.of(
        "fs.pack.store",
        "wasbs://bucket@account.blob.core.windows.net",
        "fs.pack.azure.connection.secret",
        "DefaultEndpointsProtocol=http;AccountName=account;AccountKey=%s;BlobEndpoint=%s"
            .formatted(KEY_TEXT, endpoint));
  }

  private static void makeContainer(String endpoint) throws Exception {
    String date = DateTimeFormatter.RFC_1123_DATE_TIME.format(ZonedDateTime.now(ZoneOffset.UTC));
    String signed =
        "PUT"
            + "\n".repeat(12)
            + "x-ms-date:"
            + date
            + "\n/account/account/bucket\nrestype:container";
    byte[] signature = Hashing.hmacSha256(KEY).hashString(signed, UTF_8).asBytes();
    HttpRequest put =
        HttpRequest.newBuilder(URI.create(endpoint + "/bucket?restype=container"))
            .version(HttpClient.Version.HTTP_1_1)
            .PUT(HttpRequest.BodyPublishers.noBody())
            .header("x-ms-date", date)
            .header(
                "Authorization",
                "SharedKey account:" + Base64.getEncoder().encodeToString(signature))
            .build();
    HttpResponse<String> reply =
        HttpClient.newHttpClient().send(put, HttpResponse.BodyHandlers.ofString());
    assertThat(reply.statusCode()).as(reply.body()).isEqualTo(201);
  }
}
