package io.packfs.client;

import static io.packfs.client.WriteMemory.LARGEST_PAGE_BYTES;
import static org.assertj.core.api.Assertions.assertThat;

import io.packfs.env.Environment;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

class WriteMemoryTest {
  private final WriteMemory memory = new WriteMemory(2L * LARGEST_PAGE_BYTES, Environment.system());

  @Test
  void pageOfAnEndedUploadIsHandedOutOnce() throws IOException {
    memory.reservePage(1);
    byte[] page = uploadedPage();

    assertThat(memory.reservePage(LARGEST_PAGE_BYTES)).isSameAs(page);
    memory.release(LARGEST_PAGE_BYTES);
    assertThat(memory.reservePage(LARGEST_PAGE_BYTES)).isNotNull().isNotSameAs(page);
  }

  @Test
  void noPageIsKeptOnceNothingIsBeingWritten() throws IOException {
    byte[] page = uploadedPage();

    assertThat(memory.reservePage(LARGEST_PAGE_BYTES)).isNotNull().isNotSameAs(page);
  }

  @Test
  void sparePageMakesRoomForOneOfAnotherSize() throws IOException {
    memory.reservePage(1);
    byte[] page = uploadedPage();

    assertThat(memory.reservePage(LARGEST_PAGE_BYTES + 1)).hasSize(LARGEST_PAGE_BYTES + 1);
    memory.release(LARGEST_PAGE_BYTES + 1);
    assertThat(memory.reservePage(LARGEST_PAGE_BYTES)).isNotNull().isNotSameAs(page);
  }

  private byte[] uploadedPage() throws IOException {
    byte[] page = memory.reservePage(LARGEST_PAGE_BYTES);
    memory.uploadStarted();
    memory.uploadEnded(LARGEST_PAGE_BYTES, List.of(page));
    return page;
  }
}
