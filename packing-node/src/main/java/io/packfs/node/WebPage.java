package io.packfs.node;

import io.packfs.client.Volume;
import io.packfs.config.Keys;
import io.packfs.format.VolumeContext;
import io.packfs.node.routing.Host;
import io.packfs.node.routing.Mastership;
import io.packfs.protocol.Call;
import io.packfs.protocol.CallContext;
import io.packfs.protocol.Service;
import io.packfs.web.ProcessRole;
import io.packfs.web.WebServer;
import java.io.IOException;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * When this process serves the web page: a daemon all its life, and any other while it hosts, if it
 * was given a port. Until then, no class of the page is loaded.
 */
final class WebPage implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(WebPage.class);
  private static final int OFF = -1;

  private final VolumeContext volume;
  private final Supplier<Service> router;
  private @Nullable WebServer server;
  private boolean daemon;

  /** The router reaches the workers, whose bytes a download may need. */
  WebPage(VolumeContext volume, Supplier<Service> router) {
    this.router = router;
    this.volume = volume;
  }

  /** Returns the link that opens the page, unless it is turned off. */
  synchronized Optional<String> openForDaemon(Mastership mastership) throws IOException {
    daemon = true;
    if (volume.settings.find(Keys.WEB_PORT).orElse(0) != OFF) {
      server = WebServer.start(volume, () -> roleIn(mastership));
    }
    return Optional.ofNullable(server).map(started -> started.link);
  }

  /** A job matters more than its page, so this never fails. */
  synchronized void hostChanged(Mastership mastership, @Nullable Host host) {
    if (host == null) {
      if (!daemon) {
        close(); // Frees the port for the next host.
      }
      return;
    }
    if (!daemon && volume.settings.find(Keys.WEB_PORT).orElse(OFF) != OFF) {
      try {
        server = WebServer.start(volume, () -> roleIn(mastership));
        // Others may read a job's log, so it has no token. The page says where that is.
        LOG.info("The web page of {} is at {}", volume.store, server.url);
      } catch (IOException e) {
        LOG.warn("Hosting {} without a web page. {}", volume.store, e.getMessage());
      }
    }
    if (server != null) {
      host.master.setWebUrl(server.url);
    }
  }

  private ProcessRole roleIn(Mastership mastership) {
    Mastership.Route route = mastership.known();
    if (route == null) {
      return ProcessRole.searching(mastership.obstacle());
    }
    return route.host == null
        ? ProcessRole.standingBy(route.holder)
        : ProcessRole.serving(route.holder, Volume.viewOf(volume, withWorkers(route.calls)));
  }

  private Service withWorkers(Service master) {
    return new Service() {
      @Override
      public <Q, A> A call(Call<Q, A> call, Q question, CallContext context) throws IOException {
        return (call.is(Call.Trait.TO_EXTENTS_WORKER) ? router.get() : master)
            .call(call, question, context);
      }
    };
  }

  @Override
  public synchronized void close() {
    if (server != null) {
      server.close();
      server = null;
    }
  }
}
