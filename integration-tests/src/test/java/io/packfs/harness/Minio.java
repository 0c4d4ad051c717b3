package io.packfs.harness;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/** A MinIO server on loopback, with one bucket, for tests of real access policies. */
public final class Minio {
  private static final Path PROGRAMS =
      Path.of(System.getProperty("packfs.root"), "target/tools/minio/bin");
  private static final String ROOT_USER = "administrator";

  private final Machine machine;
  private final String endpoint;

  /** It runs until the sandbox ends. */
  public Minio(Sandbox sandbox) throws IOException, InterruptedException {
    if (!Files.isExecutable(PROGRAMS.resolve("minio"))) {
      throw new IOException("MinIO is not in " + PROGRAMS + ". Run tools/test setup.");
    }
    machine = sandbox.newMachine();
    String address = "127.0.0.1:" + Ports.free();
    endpoint = "http://" + address;
    machine.shell("exec minio server --quiet --address " + address + " data", environment());
    run("until mc mb --ignore-existing server/bucket; do sleep 0.2; done");
  }

  /** The prefix {@code logs} of the bucket, as a new user with this policy reaches it. */
  public Store storeFor(String user, String policy) throws IOException, InterruptedException {
    Files.writeString(machine.home().resolve(user + ".json"), policy);
    run(
        """
        mc admin user add server %1$s %2$s
        mc admin policy create server %1$s %1$s.json
        mc admin policy attach server %1$s --user %1$s
        """
            .formatted(user, passwordOf(user)));
    return new Store.OnS3(
        Map.of(
            "fs.pack.store",
            "s3://bucket/logs",
            "fs.pack.s3.endpoint",
            endpoint,
            "fs.pack.s3.region",
            "us-east-1",
            "fs.pack.s3.path.style.access",
            "true",
            "fs.pack.s3.access.key",
            user,
            "fs.pack.s3.secret.key",
            passwordOf(user)));
  }

  /** Runs lines of shell, in which {@code mc} knows it as "server". Returns their output. */
  public String run(String lines) throws IOException, InterruptedException {
    return machine.shell(lines, environment()).finish().output();
  }

  private Map<String, String> environment() {
    return Map.of(
        "PATH",
        PROGRAMS + ":" + System.getenv("PATH"),
        "MINIO_UPDATE",
        "off",
        "MINIO_BROWSER",
        "off",
        "MINIO_CALLHOME_ENABLE",
        "off",
        "MINIO_ROOT_USER",
        ROOT_USER,
        "MINIO_ROOT_PASSWORD",
        passwordOf(ROOT_USER),
        "MC_UPDATE",
        "off",
        "MC_HOST_server",
        endpoint.replace("//", "//" + ROOT_USER + ":" + passwordOf(ROOT_USER) + "@"));
  }

  private static String passwordOf(String user) {
    return "password-of-" + user;
  }
}
