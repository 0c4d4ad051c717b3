package io.packfs.programs.alluxio;

import alluxio.client.block.BlockWorkerInfo;
import alluxio.client.block.policy.BlockLocationPolicy;
import alluxio.client.block.policy.options.GetWorkerOptions;
import alluxio.conf.AlluxioConfiguration;
import alluxio.wire.WorkerNetAddress;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;

/** Picks a worker by its port. Alluxio's own policies tell workers apart only by their hosts. */
public final class ChosenWorker implements BlockLocationPolicy {
  private static final AtomicInteger TURN = new AtomicInteger();
  private static volatile List<Integer> ports = List.of();

  /** Alluxio looks for a constructor of this form. */
  public ChosenWorker(AlluxioConfiguration unused) {}

  /** These workers take turns from now on. */
  static void choose(List<Integer> rpcPorts) {
    ports = List.copyOf(rpcPorts);
  }

  @Override
  public Optional<WorkerNetAddress> getWorker(GetWorkerOptions options) {
    List<Integer> chosen = ports;
    int port = chosen.get(Math.floorMod(TURN.getAndIncrement(), chosen.size()));
    for (BlockWorkerInfo worker : options.getBlockWorkerInfos()) {
      if (worker.getNetAddress().getRpcPort() == port) {
        return Optional.of(worker.getNetAddress());
      }
    }
    return Optional.empty();
  }
}
