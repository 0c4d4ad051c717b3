package io.packfs.node.trust;

import com.google.protobuf.ByteString;
import io.packfs.error.PackException;
import io.packfs.error.PackException.Kind;
import io.packfs.format.VolumeContext;
import io.packfs.protocol.Call;
import io.packfs.protocol.CallContext;
import io.packfs.protocol.Calls;
import io.packfs.protocol.Service;
import java.io.IOException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;

/** The certificates of the callers that may change the volume. Thread-safe. */
public final class KnownWriters {
  /** Whoever has been silent the longest is forgotten, and proves itself again. */
  private static final int MOST = 65_536;

  /** So that revoked credentials stop working. */
  private static final long LIFE_NANOS = Duration.ofHours(1).toNanos();

  private final VolumeContext volume;

  /** To when each was added. */
  private final Map<ByteString, Long> byLastCall = new LinkedHashMap<>(16, 0.75f, true);

  KnownWriters(VolumeContext volume) {
    this.volume = volume;
  }

  /** Stands before a worker outside the host, which takes the master's word for who may write. */
  public static Service vouchedBy(Service master, Service worker, VolumeContext volume) {
    KnownWriters writers = new KnownWriters(volume);
    return new Service() {
      @Override
      public <Q, A> A call(Call<Q, A> call, Q question, CallContext from) throws IOException {
        if (!writers.allow(call, from) && master.call(Calls.VOUCH, from.certificate)) {
          writers.add(from.certificate);
        }
        writers.check(call, from);
        return worker.call(call, question, from);
      }
    };
  }

  synchronized void add(ByteString certificate) {
    byLastCall.put(certificate, volume.env.monotonicNanos());
    if (byLastCall.size() > MOST) {
      byLastCall.remove(byLastCall.keySet().iterator().next());
    }
  }

  boolean has(ByteString certificate) {
    return isYounger(certificate, LIFE_NANOS);
  }

  /** Whether a new proof would be in vain. One that is about to end must not count. */
  boolean willKeep(ByteString certificate) {
    return isYounger(certificate, LIFE_NANOS / 2);
  }

  private synchronized boolean isYounger(ByteString certificate, long nanos) {
    Long added = byLastCall.get(certificate);
    return added != null && volume.env.monotonicNanos() - added < nanos;
  }

  private boolean allow(Call<?, ?> call, CallContext from) {
    return call.is(Call.Trait.FOR_READERS) || has(from.certificate);
  }

  void check(Call<?, ?> call, CallContext from) throws PackException {
    if (!allow(call, from)) {
      throw Kind.ACCESS_DENIED.failure(
          "The call \"%s\" is only for a process that has shown that it can write to %s. Use"
              + " credentials that can.",
          call, volume.store);
    }
  }
}
