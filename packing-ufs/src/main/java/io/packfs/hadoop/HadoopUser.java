package io.packfs.hadoop;

import io.packfs.config.Account;
import io.packfs.error.PackException;
import io.packfs.error.PackException.Kind;
import java.io.IOException;
import java.util.Optional;
import org.apache.hadoop.security.UserGroupInformation;

/** The user that Hadoop acts as. Its own login fails for a uid that /etc/passwd does not list. */
public final class HadoopUser {
  private static final String OVERRIDE = "HADOOP_USER_NAME";

  private HadoopUser() {}

  /** Who owns the files that this thread makes. */
  public static String name() throws IOException {
    return current().getShortUserName();
  }

  static UserGroupInformation current() throws PackException {
    try {
      logInIfNameless();
      return UserGroupInformation.getCurrentUser();
    } catch (IOException e) {
      throw Kind.ACCESS_DENIED.failure(e, "Hadoop cannot log in: %s", e.getMessage());
    }
  }

  /** Where Hadoop cannot log in for want of a name, logs in as {@value #OVERRIDE} or the uid. */
  public static void logInIfNameless() throws IOException {
    if (!Account.isNameless()) {
      return;
    }
    try {
      UserGroupInformation.getLoginUser();
    } catch (IOException e) {
      if (UserGroupInformation.isSecurityEnabled()) {
        throw e;
      }
      String name =
          Optional.ofNullable(System.getenv(OVERRIDE)).orElse(System.getProperty(OVERRIDE, ""));
      UserGroupInformation.setLoginUser(
          UserGroupInformation.createRemoteUser(name.isEmpty() ? Account.name() : name));
    }
  }
}
