<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.packfs</groupId>
    <artifactId>packfs-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>integration-tests</artifactId>
  <description>Real servers and processes, against the shaded jar.</description>

  <dependencies>
    <dependency>
      <groupId>io.packfs</groupId>
      <artifactId>packing-cli</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.hadoop</groupId>
      <artifactId>hadoop-common</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.packfs</groupId>
      <artifactId>packing-core</artifactId>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
    <!-- These only order the build: the tests start what they leave in target/. -->
    <dependency>
      <groupId>io.packfs</groupId>
      <artifactId>packfs</artifactId>
      <version>${project.version}</version>
      <type>pom</type>
      <scope>test</scope>
      <exclusions>
        <exclusion><groupId>*</groupId><artifactId>*</artifactId></exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>io.packfs</groupId>
      <artifactId>spark-engines</artifactId>
      <version>${project.version}</version>
      <type>pom</type>
      <scope>test</scope>
      <exclusions>
        <exclusion><groupId>*</groupId><artifactId>*</artifactId></exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>io.packfs</groupId>
      <artifactId>hadoop-engines</artifactId>
      <version>${project.version}</version>
      <type>pom</type>
      <scope>test</scope>
      <exclusions>
        <exclusion><groupId>*</groupId><artifactId>*</artifactId></exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>io.packfs</groupId>
      <artifactId>alluxio-engines</artifactId>
      <version>${project.version}</version>
      <type>pom</type>
      <scope>test</scope>
      <exclusions>
        <exclusion><groupId>*</groupId><artifactId>*</artifactId></exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>io.packfs</groupId>
      <artifactId>flink-engine</artifactId>
      <version>${project.version}</version>
      <type>pom</type>
      <scope>test</scope>
      <exclusions>
        <exclusion><groupId>*</groupId><artifactId>*</artifactId></exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>io.packfs</groupId>
      <artifactId>packing-clouds</artifactId>
      <version>${project.version}</version>
      <type>pom</type>
      <scope>test</scope>
      <exclusions>
        <exclusion><groupId>*</groupId><artifactId>*</artifactId></exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>io.packfs</groupId>
      <artifactId>hive-engine</artifactId>
      <version>${project.version}</version>
      <type>pom</type>
      <scope>test</scope>
      <exclusions>
        <exclusion><groupId>*</groupId><artifactId>*</artifactId></exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>org.seleniumhq.selenium</groupId>
      <artifactId>selenium-chrome-driver</artifactId>
      <version>4.53.0</version>
      <scope>test</scope>
      <exclusions>
        <!-- It downloads browsers and reports usage. The tests use the machine's own. -->
        <exclusion><groupId>org.seleniumhq.selenium</groupId><artifactId>selenium-manager</artifactId></exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>com.tngtech.archunit</groupId>
      <artifactId>archunit</artifactId>
      <version>1.4.1</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-failsafe-plugin</artifactId>
        <configuration>
          <systemPropertyVariables>
            <packfs.version>${project.version}</packfs.version>
          </systemPropertyVariables>
          <!-- Every *IT sees packfs.jar in place of the modules that it is made of. -->
          <classpathDependencyExcludes>
            <exclude>io.packfs:packing-core:jar</exclude>
            <exclude>io.packfs:bdt-master</exclude>
            <exclude>io.packfs:worker-agent</exclude>
            <exclude>io.packfs:packing-client</exclude>
            <exclude>io.packfs:packing-node</exclude>
            <exclude>io.packfs:packing-gateway</exclude>
            <exclude>io.packfs:packing-ufs</exclude>
            <exclude>io.github.pcmind:*</exclude>
            <exclude>org.iq80.snappy:*</exclude>
          </classpathDependencyExcludes>
          <additionalClasspathElements>
            <element>${packfs.jar}</element>
            <element>${packfs.root}/packing-clouds/target/packfs-clouds.jar</element>
          </additionalClasspathElements>
          <properties>
            <!-- Tests that wait out a lease overlap with those that work. -->
            <configurationParameters>
              junit.jupiter.execution.parallel.enabled = true
              junit.jupiter.execution.parallel.mode.default = concurrent
              junit.jupiter.execution.parallel.config.strategy = fixed
              junit.jupiter.execution.parallel.config.fixed.parallelism = 5
              junit.jupiter.execution.parallel.config.fixed.max-pool-size = 5
            </configurationParameters>
          </properties>
        </configuration>
        <executions>
          <execution>
            <goals>
              <goal>integration-test</goal>
              <goal>verify</goal>
            </goals>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
