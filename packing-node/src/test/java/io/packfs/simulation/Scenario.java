package io.packfs.simulation;

import static io.packfs.simulation.Chance.MILLIS;
import static io.packfs.simulation.Chance.SECONDS;
import static io.packfs.testkit.Checks.assertFails;

import io.packfs.error.PackException.Kind;
import io.packfs.protocol.Loss;
import io.packfs.simulation.Member.Part;
import io.packfs.testkit.TestClient;
import java.io.IOException;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.assertj.core.api.AbstractThrowableAssert;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.InvocationInterceptor;
import org.junit.jupiter.api.extension.ReflectiveInvocationContext;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Runs each test inside a simulation with default settings, so that its times are exact. */
abstract class Scenario {
  interface Act {
    void run(TestClient client) throws IOException;
  }

  interface Look<T> {
    T run(TestClient client) throws IOException;
  }

  /** A process on a machine of its own. */
  final class Process {
    final Member member;

    private Process(Member member) {
      this.member = member;
    }

    void run(Act act) throws IOException {
      member.run(client -> act.run(new TestClient(client)));
    }

    <T> T get(Look<T> look) throws IOException {
      return member.call(client -> look.run(new TestClient(client)));
    }

    void write(String path, int length) throws IOException {
      run(client -> client.write(path, length));
    }

    void assertHas(String path, int length) throws IOException {
      run(client -> client.assertHas(path, length));
    }

    void sync() throws IOException {
      member.run(client -> client.sync());
    }

    AbstractThrowableAssert<?, ?> assertLoses(Act act) {
      return assertFails(Kind.DATA_LOST, () -> run(act));
    }

    Set<String> files() throws IOException {
      return get(TestClient::files).keySet();
    }

    List<Loss> losses() throws IOException {
      return member.call(client -> client.losses(false).getLossesList());
    }

    /** Its state directory goes with it. */
    void kill() {
      member.process.kill();
      member.process.machine.replace();
    }

    /** Takes every process on its machine, and the disk. */
    void loseMachine() {
      cluster.killAllOn(member.process.machine);
      member.process.machine.replace();
    }

    /** Starts another process on its machine. */
    Process beside(Part part, String application) {
      return start(member.process.machine, part, application);
    }

    void pause(int seconds) {
      member.process.pause(seconds * SECONDS, false);
    }
  }

  final World world =
      new World(1, System.getProperty("scenario.log") == null ? null : System.out::println);
  final Cluster cluster = new Cluster(world).withDefaults();

  /** The keys of all objects that were put. */
  final List<String> puts = new ArrayList<>();

  @RegisterExtension
  final InvocationInterceptor simulated =
      new InvocationInterceptor() {
        @Override
        public void interceptTestMethod(
            Invocation<Void> test, ReflectiveInvocationContext<Method> method, ExtensionContext all)
            throws Throwable {
          play(test);
        }

        @Override
        public void interceptTestTemplateMethod(
            Invocation<Void> test, ReflectiveInvocationContext<Method> method, ExtensionContext all)
            throws Throwable {
          play(test);
        }
      };

  private void play(InvocationInterceptor.Invocation<Void> test) throws Throwable {
    cluster.bucket.onPut = puts::add;
    cluster.history.faulted = true;
    world.spawn(
        "main",
        () -> {
          try {
            test.proceed();
            world.end();
          } catch (Scheduler.Killed e) {
            throw e;
          } catch (Throwable e) {
            world.fail(e);
          }
        });
    world.scheduler.run();
    if (world.failure() != null) {
      throw world.failure();
    }
  }

  /** A job that keeps the volume for as long as it lives. */
  Process host(String application) {
    cluster.set("host", "always");
    Process host = start(Part.JOB, application);
    cluster.set("host", "auto");
    return host;
  }

  Process job(String application) {
    return start(Part.JOB, application);
  }

  Process start(Part part, String application) {
    return start(cluster.addMachine(), part, application);
  }

  private Process start(SimMachine machine, Part part, String application) {
    Member member = cluster.start(machine, part, application);
    if (part == Part.MASTER || part == Part.WORKER) {
      rest(5);
    } else {
      while (!member.takesCalls()) {
        world.check(member.process.isAlive(), () -> member + " cannot start");
        world.sleep(10 * MILLIS);
      }
    }
    return new Process(member);
  }

  void rest(long seconds) {
    world.sleep(seconds * SECONDS);
  }

  double seconds() {
    return (double) world.scheduler.nowNanos() / SECONDS;
  }

  long count(String prefix) {
    return puts.stream().filter(key -> key.startsWith(prefix)).count();
  }
}
