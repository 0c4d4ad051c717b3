package io.packfs.store;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.amazonaws.auth.AWSCredentials;
import com.amazonaws.auth.AWSCredentialsProvider;
import com.amazonaws.auth.ProcessCredentialsProvider;
import com.amazonaws.auth.profile.ProfileCredentialsProvider;
import io.packfs.config.Account;
import io.packfs.store.S3Credentials.Missing;
import io.packfs.store.S3Credentials.Unusable;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The credentials of an AWS profile. The SDK reads only the file of credentials, so AWS's command
 * line is asked for those that the file of settings describes, such as a single sign-on's.
 */
final class S3Profile implements AWSCredentialsProvider {
  private static final Pattern SECTION = Pattern.compile("^[^;#=\\[]*\\[(.*?)]");
  private static final Pattern CREDENTIALS =
      Pattern.compile(
          "\\s*(sso_session|sso_start_url|role_arn|credential_process|aws_access_key_id)\\s*=");

  private final Map<String, String> variables;
  private final String name;

  /** Otherwise it is only one of the places that are tried. */
  private final boolean isAskedFor;

  private volatile @Nullable AWSCredentialsProvider found;

  S3Profile(Map<String, String> variables, boolean isAskedFor) {
    this.variables = variables;
    this.isAskedFor = isAskedFor || variable("AWS_PROFILE").isPresent();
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
    String section = name.equals("default") ? name : "profile " + name;
    if (!hasCredentials(settings, section)) {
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

  /** The SDK's own reader fails on lines that AWS's tools take, such as a comment after ";". */
  private static boolean hasCredentials(Path file, String section) {
    try {
      String current = "";
      for (String line :
          Files.exists(file) ? Files.readAllLines(file, ISO_8859_1) : List.<String>of()) {
        Matcher header = SECTION.matcher(line);
        current = header.find() ? header.group(1).strip() : current;
        if (current.equals(section) && CREDENTIALS.matcher(line).lookingAt()) {
          return true;
        }
      }
      return false;
    } catch (IOException e) {
      throw new Unusable("AWS's settings cannot be read: " + e);
    }
  }

  private String commandLine() {
    return Arrays.stream(variable("PATH").orElse("").split(File.pathSeparator))
        .map(directory -> Path.of(directory, "aws"))
        .filter(program -> program.isAbsolute() && Files.isExecutable(program))
        .findFirst()
        .orElseThrow(
            () ->
                !isAskedFor
                    ? new Missing()
                    : new Unusable(
                        "the profile "
                            + name
                            + " needs AWS's command line, version 2. Put it on the PATH."))
        .toString();
  }

  private Optional<String> variable(String key) {
    return Optional.ofNullable(variables.get(key)).filter(value -> !value.isEmpty());
  }
}
