package io.packfs.build;

import static com.tngtech.archunit.base.DescribedPredicate.describe;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaAccess;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Who may use what. */
class ArchitectureTest {
  private static final Path ROOT = Path.of(System.getProperty("packfs.root"));
  private static final JavaClasses PRODUCT =
      new ClassFileImporter()
          .importPaths(
              Stream.of(
                      "packing-core",
                      "bdt-master",
                      "worker-agent",
                      "packing-client",
                      "packing-node",
                      "packing-gateway",
                      "packing-ufs",
                      "packing-cli")
                  .map(module -> ROOT.resolve(module).resolve("target/classes"))
                  .toList());

  private static final String PROTOCOL = "io.packfs.protocol.";
  private static final String ANSWERERS =
      "io\\.packfs\\.(master\\.MasterCalls|worker\\.Worker|node\\.[\\w.]+)(\\$.*)?";
  private static final String NODE = "io.packfs.node..";
  private static final String[] ADAPTERS = packages("hadoop", "alluxio", "flink", "gateway", "cli");

  /** A name in backticks such as {@code master.journal.Ledger}, which a member may follow. */
  private static final Pattern CLASS_IN_DOCS =
      Pattern.compile("`(?:io\\.packfs\\.)?((?:[a-z]+\\.)+[A-Z]\\w*)");

  private static final Pattern TIME_CHANCE_OR_THREADS =
      Pattern.compile(
          """
          java\\.(
              lang\\.System\\.(currentTimeMillis|nanoTime)\\(
            | time\\.\\w+\\.now\\( | time\\.Clock\\.system | util\\.Date\\.<init>\\(\\)
            | lang\\.Math\\.random | util\\.UUID\\.randomUUID | [\\w.]*Random\\.
            | lang\\.Thread\\.(<init>|sleep) | util\\.concurrent\\.TimeUnit\\.sleep | util\\.Timer\\.
            | util\\.concurrent\\.(Executors|ForkJoinPool|\\w*ThreadPoolExecutor)\\.
          )\
          """,
          Pattern.COMMENTS);

  @Test
  void eachLayerUsesOnlyThoseBeneathIt() {
    layeredArchitecture()
        .consideringOnlyDependenciesInLayers()
        .layer("base")
        .definedBy(packages("env", "error", "config", "store", "table", "api"))
        .layer("format")
        .definedBy(packages("blob", "format", "price", "state"))
        .layer("wire")
        .definedBy(packages("protocol", "rpc"))
        .layer("master")
        .definedBy(packages("master"))
        .layer("worker")
        .definedBy(packages("worker"))
        .layer("client")
        .definedBy(packages("client"))
        .layer("node")
        .definedBy(packages("node", "web"))
        .layer("repair")
        .definedBy(packages("repair"))
        .layer("adapters")
        .definedBy(ADAPTERS)
        .whereLayer("base")
        .mayNotAccessAnyLayer()
        .whereLayer("format")
        .mayOnlyAccessLayers("base")
        .whereLayer("wire")
        .mayOnlyAccessLayers("base", "format")
        .whereLayer("master")
        .mayOnlyBeAccessedByLayers("node", "repair")
        .whereLayer("worker")
        .mayOnlyBeAccessedByLayers("node")
        .whereLayer("client")
        .mayOnlyBeAccessedByLayers("node", "repair", "adapters")
        .whereLayer("node")
        .mayOnlyBeAccessedByLayers("repair", "adapters")
        .whereLayer("repair")
        .mayOnlyBeAccessedByLayers("adapters")
        .whereLayer("adapters")
        .mayNotBeAccessedByAnyLayer()
        .ensureAllClassesAreContainedInArchitecture()
        .check(PRODUCT);
  }

  @Test
  void noPackagesFormACycle() {
    slices().matching("io.packfs.(**)").should().beFreeOfCycles().check(PRODUCT);
  }

  @Test
  void onlyTheRolesAndTheNodeAnswerCalls() {
    noClasses()
        .that()
        .haveNameNotMatching(ANSWERERS)
        .should()
        .callMethodWhere(
            describe(
                "it adds a handler",
                call ->
                    call.getName().equals("on")
                        && call.getTargetOwner().isAssignableTo(PROTOCOL + "Handlers")))
        .check(PRODUCT);
    // A session only passes its calls on.
    classes()
        .that()
        .implement(PROTOCOL + "Service")
        .and()
        .resideOutsideOfPackage("io.packfs.protocol")
        .should()
        .haveNameMatching(ANSWERERS)
        .orShould()
        .haveFullyQualifiedName("io.packfs.client.Session")
        .check(PRODUCT);
  }

  @Test
  void adaptersGoThroughVolumeAndMakeNoCalls() {
    noClasses()
        .that()
        .resideInAnyPackage(ADAPTERS)
        .should()
        .dependOnClassesThat()
        .haveNameMatching(
            "io\\.packfs\\.(protocol\\.(Call|Calls|CallContext|Handlers|Service)|client\\.Session)")
        .check(PRODUCT);
  }

  @Test
  void everyClassThatTheArchitecturePageNamesExists() throws IOException {
    String page = Files.readString(ROOT.resolve("docs/internals/architecture.md"));

    assertThat(CLASS_IN_DOCS.matcher(page).results().map(name -> "io.packfs." + name.group(1)))
        .isNotEmpty()
        .filteredOn(name -> !PRODUCT.contain(name))
        .as("classes that do not exist")
        .isEmpty();
  }

  @Test
  void onlyTheHadoopAdapterAndTheCommandKnowHadoop() {
    onlyUsedFrom("org.apache.hadoop..", "io.packfs.hadoop..", "io.packfs.cli..");
    onlyUsedFrom("io.packfs.hadoop..", "io.packfs.hadoop..", "io.packfs.cli..");
  }

  @Test
  void onlyTheAlluxioAdapterKnowsAlluxio() {
    onlyUsedFrom("alluxio..", "io.packfs.alluxio..");
    onlyUsedFrom("io.packfs.alluxio..", "io.packfs.alluxio..");
  }

  @Test
  void onlyTheTablesKnowLevelDb() {
    onlyUsedFrom("org.iq80..", "io.packfs.table..");
  }

  @Test
  void onlyTheBlobsKnowZstd() {
    onlyUsedFrom("io.airlift..", "io.packfs.blob..");
  }

  @Test
  void onlyTheTransportAndTheGatewayKnowNetty() {
    onlyUsedFrom("io.netty..", "io.packfs.rpc..", "io.packfs.gateway..");
  }

  @Test
  void onlyTheNodeKnowsTheWebServerAndOnlyThatKnowsMicrometer() {
    onlyUsedFrom("io.packfs.web..", "io.packfs.web..", NODE);
    onlyUsedFrom("io.micrometer..", "io.packfs.web..");
  }

  @Test
  void onlyTheS3StoreKnowsTheAwsSdk() {
    noClasses()
        .that()
        .haveNameNotMatching("io\\.packfs\\.store\\.(s3\\.|S3).*")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("com.amazonaws..")
        .check(PRODUCT);
  }

  @Test
  void theRolesGetTimeChanceAndThreadsFromTheEnvironment() {
    noClasses()
        .that()
        .resideOutsideOfPackages(ADAPTERS)
        .and()
        .resideOutsideOfPackages("io.packfs.env..", "io.packfs.rpc..")
        .and()
        .doNotHaveSimpleName("LevelDb")
        .should()
        .accessTargetWhere(
            describe(
                "it is the system's clock, randomness or threads", ArchitectureTest::isAmbient))
        .check(PRODUCT);
  }

  private static String[] packages(String... names) {
    return Stream.of(names).map(name -> "io.packfs." + name + "..").toArray(String[]::new);
  }

  private static boolean isAmbient(JavaAccess<?> access) {
    return TIME_CHANCE_OR_THREADS.matcher(access.getTarget().getFullName()).lookingAt();
  }

  private static void onlyUsedFrom(String used, String... users) {
    noClasses()
        .that()
        .resideOutsideOfPackages(users)
        .should()
        .dependOnClassesThat()
        .resideInAPackage(used)
        .check(PRODUCT);
  }
}
