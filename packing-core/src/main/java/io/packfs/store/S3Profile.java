package io.packfs.store;

import com.amazonaws.auth.AWSCredentials;
import com.amazonaws.auth.AWSCredentialsProvider;
import com.amazonaws.auth.ProcessCredentialsProvider;
import com.amazonaws.auth.profile.ProfileCredentialsProvider;
import com.amazonaws.auth.profile.internal.BasicProfile;
import com.amazonaws.auth.profile.internal.BasicProfileConfigLoader;
import io.packfs.config.Account;
import io.packfs.store.S3Credentials.Unusable;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The credentials of an AWS profile. The SDK reads only the file of credentials, so AWS's command
 * line is asked for those that the file of settings describes, such as a single sign-on's.
 */
final class S3Profile implements AWSCredentialsProvider {
  private static final Set<String> SIGNS_OF_CREDENTIALS =
      Set.of("sso_session", "sso_start_url", "role_arn", "credential_process", "aws_access_key_id");

  private final Map<String, String> variables;
  private final String name;
  private volatile @Nullable AWSCredentialsProvider found;

  S3Profile(Map<String, String> variables) {
    this.variables = variables;
    this.name = variable("AWS_PROFILE").orElse(System.getProperty("aws.profile", "default"));
  }

  @Override
  public AWSCredentials getCredentials() {
    AWSCredentialsProvider provider = found == null ? find() : found;
    found = provider;
    try {
      return provider.getCredentials();
    } catch (RuntimeException e) {
      if (provider instanceof ProcessCredentialsProvider) {
        // Without its text, which may quote the command's output.
        throw new Unusable(
            "\"aws configure export-credentials\" fails for the profile "
                + name
                + ". Run it to see why. A single sign-on may need \"aws sso login\".");
      }
      throw e;
    }
  }

  @Override
  public void refresh() {
    found = null;
  }

  private AWSCredentialsProvider find() {
    Path keys =
        variable("AWS_SHARED_CREDENTIALS_FILE")
            .or(() -> variable("AWS_CREDENTIAL_PROFILES_FILE"))
            .map(Path::of)
            .orElse(Account.home().resolve(".aws/credentials"));
    Path settings =
        variable("AWS_CONFIG_FILE").map(Path::of).orElse(Account.home().resolve(".aws/config"));
    Set<String> described = keysOf(settings, name.equals("default") ? name : "profile " + name);
    if (described.stream().noneMatch(SIGNS_OF_CREDENTIALS::contains)) {
      return new ProfileCredentialsProvider(keys.toString(), name);
    }
    return ProcessCredentialsProvider.builder()
        .withCommand(
            List.of(
                commandLine(),
                "configure",
                "export-credentials",
                "--format=process",
                "--profile=" + name))
        .build();
  }

  private static Set<String> keysOf(Path file, String section) {
    BasicProfile profile =
        Files.isRegularFile(file)
            ? BasicProfileConfigLoader.INSTANCE
                .loadProfiles(file.toFile())
                .getProfiles()
                .get(section)
            : null;
    return profile == null ? Set.of() : profile.getProperties().keySet();
  }

  private String commandLine() {
    return Arrays.stream(variable("PATH").orElse("").split(File.pathSeparator))
        .map(directory -> Path.of(directory, "aws"))
        .filter(program -> program.isAbsolute() && Files.isExecutable(program))
        .findFirst()
        .orElseThrow(
            () ->
                new Unusable(
                    "the profile "
                        + name
                        + " needs AWS's command line, version 2. Put it on the PATH."))
        .toString();
  }

  private Optional<String> variable(String key) {
    return Optional.ofNullable(variables.get(key)).filter(value -> !value.isEmpty());
  }
}
