package io.packfs.host;

import io.packfs.format.Holder;
import io.packfs.protocol.WorkerInfo;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;

/** How this process names itself to the others. */
final class ThisProcess {
  private static final Path BOOT_ID = Path.of("/proc/sys/kernel/random/boot_id");
  private static final Path HOST_NAME = Path.of("/proc/sys/kernel/hostname");

  private ThisProcess() {}

  static Holder.Builder asHolder(Slot slot) throws IOException {
    return Holder.newBuilder()
        .setSlotId(slot.id())
        .setSlotPath(slot.path().toString())
        .setBootId(bootId())
        .setHost(hostName())
        .setPid(ProcessHandle.current().pid());
  }

  static WorkerInfo.Builder asWorker(Slot slot, String address, int port) throws IOException {
    return WorkerInfo.newBuilder()
        .setId(slot.id())
        .setAddress(address)
        .setPort(port)
        .setMachine(machine());
  }

  /** The same for all processes on a node, whatever containers they are in. */
  static String machine() throws IOException {
    return Files.isReadable(BOOT_ID) ? bootId() : hostName();
  }

  /** Changes whenever unsynced writes may have been lost. Empty if the system does not tell. */
  static String bootId() throws IOException {
    if (Files.isReadable(BOOT_ID)) {
      return Files.readString(BOOT_ID).trim();
    }
    return ProcessHandle.of(1)
        .flatMap(init -> init.info().startInstant())
        .map(Instant::toString)
        .orElse("");
  }

  private static String hostName() throws IOException {
    // The kernel answers at once, where the resolver can take seconds.
    return Files.isReadable(HOST_NAME)
        ? Files.readString(HOST_NAME).trim()
        : InetAddress.getLocalHost().getHostName();
  }
}
