package io.packfs.cli;

import static org.apache.hadoop.fs.CommonConfigurationKeysPublic.NET_TOPOLOGY_NODE_SWITCH_MAPPING_IMPL_KEY;
import static org.apache.hadoop.fs.CommonConfigurationKeysPublic.NET_TOPOLOGY_SCRIPT_FILE_NAME_KEY;

import io.packfs.config.Keys;
import io.packfs.config.Settings;
import io.packfs.env.Environment;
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
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Asks Hadoop's topology mapping for this machine's rack, as HDFS and YARN do. */
final class Topology {
  private static final Logger LOG = LoggerFactory.getLogger(Topology.class);

  private Topology() {}

  /** Empty if the location is set, or the mapping knows no rack. */
  static Optional<String> locationOf(Settings settings, Configuration conf) throws IOException {
    if (settings.find(Keys.LOCATION).isPresent()) {
      return Optional.empty();
    }
    String address = Addresses.advertised(settings);
    List<String> racks = null;
    try {
      Class<? extends DNSToSwitchMapping> mapping =
          conf.getClass(
              NET_TOPOLOGY_NODE_SWITCH_MAPPING_IMPL_KEY,
              ScriptBasedMapping.class,
              DNSToSwitchMapping.class);
      racks = ReflectionUtils.newInstance(mapping, conf).resolve(List.of(address));
    } catch (RuntimeException e) {
      LOG.warn("Cannot load Hadoop's topology mapping: {}", e.getMessage());
    }
    if (racks == null || !racks.get(0).startsWith("/")) {
      // As on HDFS. A shared core-site.xml often names a script that only the NameNode has.
      LOG.warn(
          "The topology mapping ({}) gives no rack for {}, so this daemon is in the default one."
              + " Mend that, or set fs.pack.location.",
          conf.get(
              NET_TOPOLOGY_SCRIPT_FILE_NAME_KEY,
              conf.get(NET_TOPOLOGY_NODE_SWITCH_MAPPING_IMPL_KEY)),
          address);
      return Optional.empty();
    }
    String machine = ThisProcess.machine(Environment.system());
    return Optional.of(racks.get(0))
        .filter(rack -> !rack.equals(NetworkTopology.DEFAULT_RACK))
        .map(rack -> rack + "/" + machine);
  }
}
