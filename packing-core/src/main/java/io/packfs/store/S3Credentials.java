package io.packfs.store;

import com.amazonaws.SdkClientException;
import com.amazonaws.auth.AWSCredentials;
import com.amazonaws.auth.AWSCredentialsProvider;
import com.amazonaws.auth.AnonymousAWSCredentials;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The credentials that sign requests: those of the first source that has any. */
final class S3Credentials implements AWSCredentialsProvider, AutoCloseable {
  /** No source has credentials. */
  static final class Missing extends SdkClientException {
    private static final long serialVersionUID = 1L;

    /** It has no cause, whose text could quote a line of a profile file. */
    Missing() {
      super("no credentials");
    }
  }

  /** A source was asked for, and cannot be used. To take the next would change the identity. */
  static final class Unusable extends SdkClientException {
    private static final long serialVersionUID = 1L;

    /** The message has the remedy, and no secret. */
    Unusable(String message) {
      super(message);
    }
  }

  /** A place to look, with a name that is safe to print. */
  static final class Source {
    private final Supplier<String> name;
    private final AWSCredentialsProvider provider;

    Source(String name, AWSCredentialsProvider provider) {
      this(() -> name, provider);
    }

    Source(Supplier<String> name, AWSCredentialsProvider provider) {
      this.name = name;
      this.provider = provider;
    }
  }

  private final List<Source> sources;
  private volatile @Nullable Source chosen;

  S3Credentials(List<Source> sources) {
    this.sources = sources;
  }

  Source asSource() {
    return new Source(this::toString, this);
  }

  @Override
  public AWSCredentials getCredentials() {
    Source known = chosen;
    for (Source source : known == null ? sources : List.of(known)) {
      try {
        AWSCredentials credentials = source.provider.getCredentials();
        if (credentials instanceof AnonymousAWSCredentials
            || (credentials.getAWSAccessKeyId() != null && credentials.getAWSSecretKey() != null)) {
          chosen = source;
          return credentials;
        }
      } catch (S3Role.NoSession | Unusable e) {
        throw e;
      } catch (RuntimeException e) {
        // This is how a provider says that it has none.
      }
    }
    throw new Missing();
  }

  @Override
  public void refresh() {
    Source known = chosen;
    if (known != null) {
      known.provider.refresh();
    }
  }

  @Override
  public void close() {
    for (Source source : sources) {
      if (source.provider instanceof S3Role) {
        ((S3Role) source.provider).close();
      } else if (source.provider instanceof S3Credentials) {
        ((S3Credentials) source.provider).close();
      }
    }
  }

  /** Where they came from. */
  @Override
  public String toString() {
    Source known = sources.size() == 1 ? sources.get(0) : chosen;
    return known == null ? "the AWS default chain" : known.name.get();
  }
}
