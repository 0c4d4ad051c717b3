package io.packfs.store;

import com.amazonaws.ClientConfiguration;
import com.amazonaws.auth.AWSCredentials;
import com.amazonaws.auth.AWSCredentialsProvider;
import com.amazonaws.auth.AWSStaticCredentialsProvider;
import com.amazonaws.auth.AnonymousAWSCredentials;
import com.amazonaws.auth.BasicAWSCredentials;
import com.amazonaws.auth.BasicSessionCredentials;
import com.amazonaws.auth.EC2ContainerCredentialsProviderWrapper;
import com.amazonaws.auth.EnvironmentVariableCredentialsProvider;
import com.amazonaws.auth.InstanceProfileCredentialsProvider;
import com.amazonaws.auth.SystemPropertiesCredentialsProvider;
import io.packfs.config.Keys;
import io.packfs.config.Setting;
import io.packfs.config.Settings;
import io.packfs.store.S3Credentials.Missing;
import io.packfs.store.S3Credentials.Source;
import io.packfs.store.S3Credentials.Unusable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Where to look for credentials, and in which order: as S3A would, if it was told how. */
final class S3Providers {
  /** Hadoop's own default, which says nothing of what the user wants. */
  private static final List<String> USUAL =
      List.of("TemporaryAWS", "SimpleAWS", "EnvironmentVariable", "IAMInstance");

  private static final List<String> USUAL_FOR_A_ROLE = List.of("SimpleAWS");

  /** The packages of S3A and of both SDKs. */
  private static final String KNOWN_CLASS =
      "(com\\.amazonaws|software\\.amazon\\.awssdk|org\\.apache\\.hadoop\\.fs\\.s3a)\\.([a-z0-9]+\\.)*"
          + "(\\w+?)Credentials?Provider(Chain|Wrapper)?";

  private final Settings settings;
  private final ClientConfiguration network;
  private final Map<String, String> variables;

  private S3Providers(
      Settings settings, ClientConfiguration network, Map<String, String> variables) {
    this.settings = settings;
    this.network = network;
    this.variables = variables;
  }

  /** Sends nothing. */
  static S3Credentials of(
      Settings settings, ClientConfiguration network, Map<String, String> variables) {
    S3Providers providers = new S3Providers(settings, network, variables);
    S3Credentials found = providers.chain(Keys.S3_PROVIDERS, USUAL);
    return providers.isOurs(Keys.S3_ROLE_ARN)
        ? new S3Credentials(List.of(S3Role.assumed(settings, network, found)))
        : found;
  }

  private S3Credentials chain(Setting<List<String>> list, List<String> usual) {
    List<String> classes = settings.find(list).orElse(List.of());
    List<String> kinds = classes.stream().map(S3Providers::kindOf).collect(Collectors.toList());
    if (isOurs(Keys.S3_ACCESS_KEY) || kinds.isEmpty() || kinds.equals(usual)) {
      return new S3Credentials(keys().isEmpty() ? defaultChain() : keys());
    }
    List<Source> sources = new ArrayList<>();
    classes.forEach(name -> sources.addAll(sourcesOf(name, list.equals(Keys.S3_PROVIDERS))));
    return new S3Credentials(sources);
  }

  private boolean isOurs(Setting<?> setting) {
    return settings.find(setting).isPresent() && settings.keyOf(setting).startsWith("fs.pack.");
  }

  private static String kindOf(String providerClass) {
    return providerClass.replaceFirst("^" + KNOWN_CLASS + "$", "$3");
  }

  private List<Source> sourcesOf(String providerClass, boolean mayAssumeRole) {
    switch (kindOf(providerClass)) {
      case "SimpleAWS":
        return keys();
      case "TemporaryAWS":
        return settings.find(Keys.S3_SESSION_TOKEN).isPresent() ? keys() : List.of();
      case "EnvironmentVariable":
        return List.of(ofVariables());
      case "SystemProperty":
      case "SystemProperties":
        return List.of(ofProperties());
      case "Profile":
        return List.of(ofProfile(true));
      case "WebIdentityToken":
      case "WebIdentityTokenFile":
        return ofPod();
      case "InstanceProfile":
        return List.of(
            new Source("the instance's role", new InstanceProfileCredentialsProvider(false)));
      case "Container":
        return variables.keySet().stream().anyMatch(name -> name.startsWith("AWS_CONTAINER_CRED"))
            ? List.of(ofMachine())
            : List.of();
      case "IAMInstance":
      case "EC2Container":
        return List.of(ofMachine());
      case "Default":
      case "DefaultAWS":
        return defaultChain();
      case "Anonymous":
      case "AnonymousAWS":
        return List.of(source("no credentials", AnonymousAWSCredentials::new));
      case "AssumedRole":
        if (isOurs(Keys.S3_ROLE_ARN) && mayAssumeRole) {
          return List.of(callerOfRole().asSource());
        }
        return mayAssumeRole && settings.find(Keys.S3_ROLE_ARN).isPresent()
            ? List.of(S3Role.assumed(settings, network, callerOfRole()))
            : List.of();
      default:
        return List.of(source(providerClass, () -> askS3a(providerClass)));
    }
  }

  private S3Credentials callerOfRole() {
    return chain(Keys.S3_ROLE_PROVIDERS, USUAL_FOR_A_ROLE);
  }

  /**
   * The SDK's order. Its own chain would reach STS without our proxy and CA, and would take the
   * machine's role when a pod's is refused.
   */
  private List<Source> defaultChain() {
    List<Source> last = ofPod().isEmpty() ? List.of(ofProfile(false), ofMachine()) : ofPod();
    return Stream.concat(Stream.of(ofVariables(), ofProperties()), last.stream())
        .collect(Collectors.toList());
  }

  private List<Source> keys() {
    if (settings.find(Keys.S3_ACCESS_KEY).isEmpty()) {
      return List.of();
    }
    List<Setting<String>> given = new ArrayList<>(List.of(Keys.S3_ACCESS_KEY, Keys.S3_SECRET_KEY));
    settings.find(Keys.S3_SESSION_TOKEN).ifPresent(token -> given.add(Keys.S3_SESSION_TOKEN));
    String names = given.stream().map(settings::keyOf).collect(Collectors.joining(", "));
    AWSCredentials keys =
        credentials(given.stream().map(settings::get).collect(Collectors.toList()));
    return List.of(
        new Source(
            names.replaceFirst(", (?=[^,]*$)", " and "), new AWSStaticCredentialsProvider(keys)));
  }

  private static Source ofVariables() {
    return new Source(
        "the variables AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY",
        new EnvironmentVariableCredentialsProvider());
  }

  private static Source ofProperties() {
    return new Source(
        "the JVM's properties aws.accessKeyId and aws.secretKey",
        new SystemPropertiesCredentialsProvider());
  }

  private Source ofProfile(boolean isAskedFor) {
    return new Source("the AWS profile", new S3Profile(variables, isAskedFor));
  }

  private static Source ofMachine() {
    return new Source(
        "the container's or the instance's role", new EC2ContainerCredentialsProviderWrapper());
  }

  private List<Source> ofPod() {
    String tokenFile = variables.getOrDefault("AWS_WEB_IDENTITY_TOKEN_FILE", "");
    String role = variables.getOrDefault("AWS_ROLE_ARN", "");
    String session = variables.getOrDefault("AWS_ROLE_SESSION_NAME", S3Role.DEFAULT_SESSION);
    return tokenFile.isEmpty() || role.isEmpty()
        ? List.of()
        : List.of(S3Role.ofWebIdentity(settings, network, role, session, tokenFile));
  }

  private AWSCredentials askS3a(String providerClass) {
    try {
      ForeignCredentials s3a =
          settings
              .attachment(ForeignCredentials.class)
              .orElseThrow(() -> new IOException("this process does not use Hadoop"));
      return credentials(s3a.of(new S3Address(settings).bucket(), providerClass));
    } catch (IOException e) {
      throw new Unusable(
          String.format(
              "the credential provider %s cannot be used (%s). Put it and hadoop-aws on the class"
                  + " path, or name others in %s.",
              providerClass, e.getMessage(), Keys.S3_PROVIDERS));
    }
  }

  private static AWSCredentials credentials(List<String> parts) {
    if (parts.isEmpty()) {
      throw new Missing();
    }
    return parts.size() == 2
        ? new BasicAWSCredentials(parts.get(0), parts.get(1))
        : new BasicSessionCredentials(parts.get(0), parts.get(1), parts.get(2));
  }

  private static Source source(String name, Supplier<AWSCredentials> lookUp) {
    return new Source(
        name,
        new AWSCredentialsProvider() {
          @Override
          public AWSCredentials getCredentials() {
            return lookUp.get();
          }

          @Override
          public void refresh() {}
        });
  }
}
