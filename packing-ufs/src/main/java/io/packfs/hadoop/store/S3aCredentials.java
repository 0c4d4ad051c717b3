package io.packfs.hadoop.store;

import com.google.common.base.Throwables;
import io.packfs.error.Failures;
import io.packfs.store.ForeignCredentials;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.net.URI;
import java.security.PrivilegedExceptionAction;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.security.UserGroupInformation;

/**
 * Has the application's own S3A make and run a credential provider, so that PackFS signs as S3A
 * would. By reflection, since S3A's SDK is not the one in packfs.jar, and changed in Hadoop 3.4.
 */
public final class S3aCredentials implements ForeignCredentials {
  private static final String S3A = "org.apache.hadoop.fs.s3a.";
  private static final String FACTORY_OF_3_4 = S3A + "auth.CredentialProviderListFactory";

  private final Configuration conf;
  private final UserGroupInformation user;
  private final Map<String, Object> providers = new HashMap<>();

  public S3aCredentials(Configuration conf, UserGroupInformation user) {
    this.user = user;
    this.conf = conf;
  }

  @Override
  public List<String> of(String bucket, String providerClass) throws IOException {
    try {
      return user.doAs((PrivilegedExceptionAction<List<String>>) () -> ask(bucket, providerClass));
    } catch (InterruptedException e) {
      throw Failures.interrupted("asking " + providerClass, e);
    }
  }

  private List<String> ask(String bucket, String providerClass) throws IOException {
    try {
      Object provider = providerOf(bucket, providerClass);
      return conf.getClassByNameOrNull(FACTORY_OF_3_4) == null
          ? parts(
              provider, "getCredentials", "getAWSAccessKeyId", "getAWSSecretKey", "getSessionToken")
          : parts(provider, "resolveCredentials", "accessKeyId", "secretAccessKey", "sessionToken");
    } catch (ReflectiveOperationException | LinkageError e) {
      throw new IOException(Throwables.getRootCause(e).toString(), e);
    }
  }

  private synchronized Object providerOf(String bucket, String providerClass)
      throws ReflectiveOperationException {
    Object provider = providers.get(providerClass);
    if (provider == null) {
      Class<?> utilities = conf.getClassByName(S3A + "S3AUtils");
      Configuration own =
          (Configuration)
              utilities
                  .getMethod("propagateBucketOptions", Configuration.class, String.class)
                  .invoke(null, conf, bucket);
      own.set("fs.s3a.aws.credentials.provider", providerClass);
      Class<?> factory = conf.getClassByNameOrNull(FACTORY_OF_3_4);
      provider =
          (factory == null
                  ? utilities.getMethod(
                      "createAWSCredentialProviderSet", URI.class, Configuration.class)
                  : factory.getMethod(
                      "createAWSCredentialProviderList", URI.class, Configuration.class))
              .invoke(null, URI.create("s3a://" + bucket), own);
      providers.put(providerClass, provider);
    }
    return provider;
  }

  private static List<String> parts(Object provider, String resolve, String... getters)
      throws ReflectiveOperationException {
    Object credentials;
    try {
      credentials = provider.getClass().getMethod(resolve).invoke(provider);
    } catch (InvocationTargetException e) {
      if (e.getTargetException().getClass().getSimpleName().equals("NoAuthWithAWSException")) {
        return List.of(); // This is how S3A says that it has none.
      }
      throw e;
    }
    List<String> parts = new ArrayList<>();
    for (String name : getters) {
      Method getter =
          Arrays.stream(credentials.getClass().getMethods())
              .filter(method -> method.getName().equals(name) && method.trySetAccessible())
              .findAny()
              .orElse(null);
      Object part = getter == null ? null : getter.invoke(credentials);
      if (part != null) {
        parts.add((String) part);
      }
    }
    return parts;
  }
}
