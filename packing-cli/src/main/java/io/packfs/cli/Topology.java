package io.packfs.cli;

import static org.apache.hadoop.fs.CommonConfigurationKeysPublic.NET_TOPOLOGY_NODE_SWITCH_MAPPING_IMPL_KEY;

import io.packfs.config.Keys;
import io.packfs.config.Settings;
import io.packfs.env.Environment;
import io.packfs.error.PackException.Kind;
import io.packfs.node.slot.ThisProcess;
import io.packfs.rpc.Addresses;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.net.DNSToSwitchMapping;
import org.apache.hadoop.net.NetworkTopology;
import org.apache.hadoop.net.ScriptBasedMapping;
import org.apache.hadoop.util.ReflectionUtils;

/** Asks Hadoop's topology mapping for this machine's rack, as HDFS and YARN do. */
final class Topology {
  private Topology() {}

  /** Empty if the location is set, or the mapping knows no rack. */
  static Optional<String> locationOf(Settings settings, Configuration conf) throws IOException {
    if (settings.find(Keys.LOCATION).isPresent()) {
      return Optional.empty();
    }
    String address = Addresses.advertised(settings);
    List<String> racks;
    try {
      Class<? extends DNSToSwitchMapping> mapping =
          conf.getClass(
              NET_TOPOLOGY_NODE_SWITCH_MAPPING_IMPL_KEY,
              ScriptBasedMapping.class,
              DNSToSwitchMapping.class);
      racks = ReflectionUtils.newInstance(mapping, conf).resolve(List.of(address));
    } catch (RuntimeException e) {
      throw noRack(address, " (" + e.getMessage() + ")");
    }
    if (racks == null || !racks.get(0).startsWith("/")) {
      throw noRack(address, "");
    }
    String machine = ThisProcess.machine(Environment.system());
    return Optional.of(racks.get(0))
        .filter(rack -> !rack.equals(NetworkTopology.DEFAULT_RACK))
        .map(rack -> rack + "/" + machine);
  }

  private static IOException noRack(String address, String why) {
    return Kind.MISCONFIGURED.failure(
        "Hadoop's topology mapping gives no rack for %s%s. Mend the net.topology settings, or set"
            + " fs.pack.location.",
        address, why);
  }
}
