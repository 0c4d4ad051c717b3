package io.packfs.config;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * S3A's settings that bear on identity, encryption, routing or cost, and that PackFS cannot honour.
 * To leave one out in silence could send data as another user, or to another place.
 */
final class S3aRefusals {
  /** By what follows {@code fs.s3a.}, each with the values that ask for nothing. */
  private static final Map<String, String> HARMLESS =
      new TreeMap<>(
          Map.ofEntries(
              Map.entry("access.grants.enabled", "false"),
              Map.entry("accesspoint.arn", ""),
              Map.entry("accesspoint.required", "false"),
              Map.entry("audit.execution.interceptors", ""),
              Map.entry("audit.request.handlers", ""),
              Map.entry("aws.credentials.provider.mapping", ""),
              Map.entry("create.storage.class", "standard"),
              Map.entry("custom.signers", ""),
              Map.entry("delegation.token.binding", ""),
              Map.entry("encryption.context", ""),
              Map.entry("http.signer.enabled", "false"),
              Map.entry("proxy.domain", ""),
              Map.entry("proxy.workstation", ""),
              Map.entry("s3.client.factory.impl", ".*\\.DefaultS3ClientFactory"),
              Map.entry("signing-algorithm", "AWSS3V4SignerType|AWS4SignerType"),
              Map.entry("sts.signing-algorithm", "AWS4SignerType"),
              Map.entry("s3.signing-algorithm", "AWSS3V4SignerType|AWS4SignerType")));

  private S3aRefusals() {}

  static List<String> problems(Map<String, String> properties, String bucket, List<String> waived) {
    List<String> problems = new ArrayList<>();
    HARMLESS.forEach(
        (name, harmless) -> {
          String ofBucket = "fs.s3a.bucket." + bucket + "." + name;
          String key = properties.containsKey(ofBucket) ? ofBucket : "fs.s3a." + name;
          String value = properties.getOrDefault(key, "");
          if (!value.isEmpty()
              && !value.matches("(?i)" + harmless)
              && waived.stream().noneMatch(List.of(name, key)::contains)) {
            problems.add(
                String.format(
                    "%s is set, and PackFS cannot honour it. %sTo go without it, add %s to %s.",
                    key,
                    name.startsWith("accesspoint")
                        ? "An access point's alias works as a bucket's name. "
                        : "",
                    name,
                    Keys.S3_WITHOUT));
          }
        });
    return problems;
  }
}
