package io.packfs.node.slot;

import io.packfs.config.Keys;
import io.packfs.env.Environment;
import io.packfs.format.Holder;
import io.packfs.format.VolumeContext;
import io.packfs.protocol.WorkerInfo;
import java.io.IOException;

/** How this process names itself to the others. */
public final class ThisProcess {
  private ThisProcess() {}

  public static Holder.Builder asHolder(Slot slot, Environment env) throws IOException {
    return Holder.newBuilder()
        .setSlotId(slot.id)
        .setSlotPath(slot.path.toString())
        .setBootId(env.disk().bootId())
        .setHost(env.hostName())
        .setPid(ProcessHandle.current().pid());
  }

  public static WorkerInfo.Builder asWorker(VolumeContext volume) throws IOException {
    return WorkerInfo.newBuilder()
        .setMachine(machine(volume.env))
        .setLocation(volume.settings.find(Keys.LOCATION).orElse(""));
  }

  /** The same for all processes on a node, whatever containers they are in. */
  public static String machine(Environment env) throws IOException {
    String boot = env.disk().bootId();
    return boot.isEmpty() ? env.hostName() : boot;
  }
}
