package io.packfs.rpc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.util.concurrent.Uninterruptibles;
import com.google.protobuf.ByteString;
import com.google.protobuf.BytesValue;
import com.google.protobuf.MessageLite;
import io.packfs.env.Environment.Work;
import io.packfs.error.Failures.Action;
import io.packfs.error.PackException;
import io.packfs.error.PackException.Kind;
import io.packfs.rpc.FrameSchema.Failure;
import io.packfs.rpc.Transport.Handler;
import io.packfs.rpc.Transport.Link;
import io.packfs.rpc.Transport.Listener;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;

class CallTest extends Loopback {
  @Test
  void threadsThatShareALinkEachGetTheirOwnReplies() throws Exception {
    Link link = connect(Terms.STANDARD, listen(Terms.STANDARD).port());
    List<Future<?>> callers = new ArrayList<>();
    for (int i = 0; i < 16; i++) {
      String name = "caller " + i;
      callers.add(
          threads.submit(
              () -> {
                for (int repeats = 0; repeats < 40_000; repeats = repeats * 3 / 2 + 1) {
                  assertThat(call(link, name.repeat(repeats))).isEqualTo(name.repeat(repeats));
                }
                return null;
              }));
    }
    for (Future<?> caller : callers) {
      caller.get();
    }
  }

  @Test
  void everyKindOfErrorKeepsItsKindAndMessage() throws Exception {
    Handler failing =
        (caller, request) -> {
          String kind = BytesValue.parseFrom(request).getValue().toStringUtf8();
          throw new PackException(Kind.valueOf(kind), "about " + kind);
        };
    Link link = connect(Terms.STANDARD, listen(Terms.STANDARD, failing).port());

    for (Kind kind : Kind.values()) {
      assertFails(() -> call(link, kind.name()), kind, "about " + kind);
    }
  }

  @Test
  void aReplyIsHeldUntilItsWaitEndsAndHoldsUpNoOtherCall() throws Exception {
    CountDownLatch waiting = new CountDownLatch(1);
    CountDownLatch released = new CountDownLatch(1);
    Handler holding =
        new Handler() {
          @Override
          public MessageLite handle(ByteString caller, ByteString request) {
            return message("at once");
          }

          @Override
          public MessageLite handle(ByteString caller, ByteString request, Action<Work> beforeReply)
              throws IOException {
            if (!request.isEmpty()) {
              beforeReply.apply(
                  () -> {
                    waiting.countDown();
                    Uninterruptibles.awaitUninterruptibly(released);
                    throw new PackException(Kind.NO_MASTER, "too late");
                  });
            }
            return handle(caller, request);
          }
        };
    Link link = connect(Terms.STANDARD, listen(Terms.STANDARD, holding).port());
    FutureTask<String> held = new FutureTask<>(() -> call(link, "hold"));
    new Thread(held).start();
    waiting.await();

    assertThat(call(link, "")).isEqualTo("at once");
    assertThat(held).isNotDone();
    released.countDown();
    assertThatThrownBy(held::get).cause().hasMessage("too late");
  }

  @Test
  void aKindFromANewerReleaseIsAPlainError() {
    assertThat(CallErrors.decode(Failure.newBuilder().setKind("NEW").setMessage("why").build()))
        .isExactlyInstanceOf(IOException.class)
        .hasMessage("why");
  }

  @Test
  void otherErrorsArriveAsPlainErrors() throws Exception {
    Handler failing =
        (caller, request) -> {
          if (request.isEmpty()) {
            throw new FileNotFoundException("no spool");
          }
          throw new IllegalStateException("a bug");
        };
    Link link = connect(Terms.STANDARD, listen(Terms.STANDARD, failing).port());

    assertThatThrownBy(() -> call(link, "x"))
        .isExactlyInstanceOf(IOException.class)
        .hasMessageContainingAll("unexpectedly", "IllegalStateException: a bug");
    assertThatThrownBy(() -> call(link, ""))
        .isExactlyInstanceOf(IOException.class)
        .hasMessage("no spool");
  }

  @Test
  void theLargestMessageFitsAndALargerOneFailsItsCallerAlone() throws Exception {
    Link link = connect(Terms.STANDARD, listen(Terms.STANDARD).port());
    Future<String> bystander = callLater(link, "block");
    String largest = "x".repeat(Limits.BODY_BYTES - 5);

    assertThat(call(link, largest).length()).isEqualTo(largest.length());
    assertThatThrownBy(() -> call(link, largest + "x"))
        .matches(e -> PackException.is(e, Kind.INVALID_ARGUMENT))
        .hasMessageContainingAll("request", "too large", "" + Limits.BODY_BYTES);
    unblock.countDown();
    assertThat(bystander.get()).isEqualTo("block");
  }

  @Test
  void anOversizedReplyFailsItsCallerAlone() throws Exception {
    Handler handler =
        (caller, request) -> message(request.isEmpty() ? "" : "x".repeat(Limits.FRAME_BYTES));
    Link link = connect(Terms.STANDARD, listen(Terms.STANDARD, handler).port());

    assertThatThrownBy(() -> call(link, "much")).hasMessageContainingAll("reply", "too large");
    assertThat(call(link, "")).isEmpty();
  }

  @Test
  void aMissedDeadlineNamesTheAddressAndLeavesTheLinkUsable() throws Exception {
    int port = listen(Terms.STANDARD).port();
    Link link = connect(Terms.STANDARD, port);

    assertFails(
        () -> link.call(message("block"), Duration.ofMillis(50)),
        Kind.UNREACHABLE,
        HOST + ":" + port,
        "50 ms");
    unblock.countDown();
    assertThat(call(link, "next")).isEqualTo("next");
  }

  @Test
  void anInterruptedCallerKeepsItsFlagAndHarmsNoOther() throws Exception {
    Link link = connect(Terms.STANDARD, listen(Terms.STANDARD).port());
    Future<String> bystander = callLater(link, "block on");
    FutureTask<Boolean> flag =
        new FutureTask<>(
            () -> {
              assertThatThrownBy(() -> call(link, "block"))
                  .isInstanceOf(InterruptedIOException.class);
              return Thread.interrupted();
            });
    Thread caller = new Thread(flag);
    caller.start();
    until(() -> blocked.get() == 2);

    caller.interrupt();

    assertThat(flag.get()).isTrue();
    unblock.countDown();
    assertThat(bystander.get()).isEqualTo("block on");
  }

  @Test
  void closingALinkFailsItsCalls() throws Exception {
    Link link = connect(Terms.STANDARD, listen(Terms.STANDARD).port());
    Future<String> waiting = callLater(link, "block");
    until(() -> blocked.get() == 1);

    link.close();

    assertThat(link.isOpen()).isFalse();
    assertThatThrownBy(waiting::get).cause().matches(e -> PackException.is(e, Kind.UNREACHABLE));
    assertFails(() -> call(link, "late"), Kind.UNREACHABLE, "closed");
  }

  @Test
  void aClosingListenerLetsCallsUnderWayReply() throws Exception {
    Listener listener = listen(Terms.STANDARD);
    Link busy = connect(Terms.STANDARD, listener.port());
    Link idle = connect(Terms.STANDARD, listener.port());
    Future<String> underWay = callLater(busy, "block");
    until(() -> blocked.get() == 1);

    Future<?> closed = threads.submit(listener::close);
    until(() -> !idle.isOpen());
    unblock.countDown();

    assertThat(underWay.get()).isEqualTo("block");
    closed.get();
    until(() -> !busy.isOpen());
  }

  @Test
  void aClosingListenerDropsCallsThatStayBlocked() throws Exception {
    Listener listener = listen(Terms.STANDARD);
    Future<String> stuck = callLater(connect(Terms.STANDARD, listener.port()), "block");
    until(() -> blocked.get() == 1);

    listener.close();

    assertThatThrownBy(stuck::get).cause().matches(e -> PackException.is(e, Kind.UNREACHABLE));
  }

  @Test
  void aPortIsTakenUntilItsListenerHasClosed() throws Exception {
    Listener first = listen(Terms.STANDARD);
    int port = first.port();

    assertFails(
        () ->
            Transport.netty()
                .listen(HOST, port, TOKEN, (caller, request) -> BytesValue.parseFrom(request)),
        Kind.MISCONFIGURED,
        HOST + ":" + port,
        "fs.pack.port");
    first.close();
    for (int i = 0; i < 50; i++) {
      Transport.netty()
          .listen(HOST, port, TOKEN, (caller, request) -> BytesValue.parseFrom(request))
          .close();
    }
  }

  @Test
  void itWorksWhenFirstUsedInAShutdownHook() throws Exception {
    assertThat(outputOfChild("hook")).contains("echoed");
  }

  @Test
  void openSocketsDoNotKeepTheJvmAlive() throws Exception {
    assertThat(outputOfChild("main")).contains("echoed");
  }

  private String outputOfChild(String where) throws Exception {
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    String classPath = System.getProperty("java.class.path");
    Process child =
        new ProcessBuilder(
                java, "-XX:TieredStopAtLevel=1", "-cp", classPath, Child.class.getName(), where)
            .redirectErrorStream(true)
            .start();
    closing(child::destroyForcibly);
    assertThat(child.waitFor()).isZero();
    return new String(child.getInputStream().readAllBytes());
  }

  static final class Child {
    public static void main(String[] args) {
      if (args[0].equals("hook")) {
        Runtime.getRuntime().addShutdownHook(new Thread(Child::callItself));
      } else {
        callItself();
      }
    }

    private static void callItself() {
      try {
        Transport server = new NettyTransport(Terms.STANDARD, SERVER);
        int port =
            server
                .listen(HOST, 0, TOKEN, (caller, request) -> BytesValue.parseFrom(request))
                .port();
        System.out.println(call(Transport.netty().connect(contactAt(port)), "echoed"));
      } catch (IOException e) {
        throw new AssertionError(e);
      }
    }
  }
}
