package io.packfs.node.routing;

import static org.assertj.core.api.Assertions.assertThat;

import io.packfs.error.PackException.Kind;
import io.packfs.format.Holder;
import io.packfs.format.JournalEntry;
import io.packfs.node.routing.Contender.Silence;
import io.packfs.node.routing.Contender.Step;
import java.net.ConnectException;
import java.net.NoRouteToHostException;
import java.net.UnknownHostException;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ContenderTest {
  private static final long SELF = 7;
  private static final long SECOND = 1_000_000_000L;

  @Test
  void onlyARefusedConnectionShowsThatTheHolderWasKilled() {
    assertThat(
            Stream.of(
                    new ConnectException(),
                    new NoRouteToHostException(),
                    new UnknownHostException())
                .map(cause -> MasterSearch.silenceOf(Kind.UNREACHABLE.failure(cause, "No."), 0)))
        .containsExactly(Silence.REFUSED, Silence.SLOW, Silence.SLOW);
  }

  @ParameterizedTest
  @CsvSource({
    // The newest entry, its successor, whether its holder is pinned, and how that one is silent;
    // who contends; the wait, and what follows.
    "CLAIM,     0, false, REFUSED,  job,    0,  CHALLENGE",
    "CLAIM,     0, false, DECLINED, job,    5,  CHALLENGE",
    "CHANGES,   0, false, SLOW,     daemon, 0,  CHALLENGE",
    "CHALLENGE, 0, true,  REFUSED,  job,    5,  CLAIM",
    "CHALLENGE, 0, false, SLOW,     job,    15, CLAIM",
    "RELEASE,   0, true,  REFUSED,  job,    0,  CLAIM",
    "RELEASE,   7, false, REFUSED,  job,    0,  CLAIM",
    "RELEASE,   8, false, REFUSED,  job,    5,  CLAIM",
    "RELEASE,   0, false, REFUSED,  task,   1,  CLAIM",
    "IDLE,      0, false, SLOW,     job,    0,  CLAIM",
    "IDLE,      0, true,  REFUSED,  job,    10, CLAIM",
    "IDLE,      0, true,  REFUSED,  daemon, 0,  CLAIM"
  })
  void aContenderWaitsForAsLongAsTheNewestEntryDemands(
      JournalEntry.Kind kind,
      long successor,
      boolean pinned,
      Silence silence,
      String who,
      long seconds,
      Step step) {
    Contender contender = new Contender(SELF, who.equals("daemon"), who.equals("task"));
    Holder.Builder holder = Holder.newBuilder().setPinned(pinned);
    contender.see(
        entry(1, 1).toBuilder().setKind(kind).setSuccessor(successor).setHolder(holder).build(), 0);

    assertThat(contender.next(silence, seconds * SECOND - 1)).isEqualTo(Step.WAIT);
    assertThat(contender.next(silence, seconds * SECOND)).isEqualTo(step);
  }

  @Test
  void aHolderThatHasAnsweredAChallengeIsLeftAloneUntilItFallsSilentAgain() {
    Contender contender = new Contender(SELF, false, false);
    contender.see(entry(1, 1).toBuilder().setKind(JournalEntry.Kind.CHALLENGE).build(), 0);
    contender.see(entry(2, 1), 10 * SECOND);
    contender.see(entry(2, 1), 15 * SECOND);

    assertThat(contender.next(Silence.REFUSED, 19 * SECOND)).isEqualTo(Step.WAIT);
    assertThat(contender.next(Silence.REFUSED, 20 * SECOND)).isEqualTo(Step.CHALLENGE);
  }

  @Test
  void aHolderOfFormatOneGetsNoChallengeAndItsWholeLease() {
    Contender contender = new Contender(SELF, false, false);
    contender.see(entry(1, 1).toBuilder().clearNamesWriters().build(), 0);

    assertThat(contender.next(Silence.REFUSED, 29 * SECOND)).isEqualTo(Step.WAIT);
    assertThat(contender.next(Silence.REFUSED, 30 * SECOND)).isEqualTo(Step.CLAIM);
  }

  @Test
  void aHolderIsAliveAfterTwoMoreEntriesOfItsOwn() {
    Contender contender = new Contender(SELF, false, false);
    contender.see(entry(1, 1), 0);
    contender.see(entry(2, 1), 0);
    contender.see(entry(3, 2), 0);
    contender.see(entry(4, 2), 0);
    assertThat(contender.holderIsAlive()).isFalse();

    contender.see(entry(5, 2), 0);
    assertThat(contender.holderIsAlive()).isTrue();
  }

  private static JournalEntry entry(long number, long epoch) {
    return JournalEntry.newBuilder()
        .setKind(JournalEntry.Kind.CHANGES)
        .setNumber(number)
        .setEpoch(epoch)
        .setNamesWriters(true)
        .build();
  }
}
