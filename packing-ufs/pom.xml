<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.packfs</groupId>
    <artifactId>packfs-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>packing-ufs</artifactId>
  <description>The Hadoop adapter, and packfs.jar.</description>

  <dependencies>
    <dependency>
      <groupId>io.packfs</groupId>
      <artifactId>packing-client</artifactId>
    </dependency>
    <dependency>
      <groupId>org.apache.hadoop</groupId>
      <artifactId>hadoop-common</artifactId>
      <scope>provided</scope>
    </dependency>
    <!-- The default credential chain loads this for web identities and assumed roles. -->
    <dependency>
      <groupId>com.amazonaws</groupId>
      <artifactId>aws-java-sdk-sts</artifactId>
      <version>${aws.version}</version>
      <scope>runtime</scope>
    </dependency>
    <!-- Bundled in place of commons-logging, so that the AWS SDK logs where its host does. -->
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>jcl-over-slf4j</artifactId>
      <version>${slf4j.version}</version>
      <scope>runtime</scope>
      <optional>true</optional>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-shade-plugin</artifactId>
        <executions>
          <execution>
            <goals>
              <goal>shade</goal>
            </goals>
            <configuration>
              <outputFile>${project.build.directory}/packfs.jar</outputFile>
              <createDependencyReducedPom>false</createDependencyReducedPom>
              <artifactSet>
                <includes>
                  <include>io.packfs:*</include>
                  <include>com.amazonaws:aws-java-sdk-core</include>
                  <include>com.amazonaws:aws-java-sdk-s3</include>
                  <include>com.amazonaws:aws-java-sdk-sts</include>
                  <include>com.amazonaws:jmespath-java</include>
                  <include>com.fasterxml.jackson.core:*</include>
                  <include>com.google.guava:failureaccess</include>
                  <include>com.google.guava:guava</include>
                  <include>com.google.protobuf:protobuf-java</include>
                  <include>commons-codec:commons-codec</include>
                  <include>io.netty:netty-buffer</include>
                  <include>io.netty:netty-common</include>
                  <include>io.netty:netty-resolver</include>
                  <include>io.netty:netty-transport</include>
                  <include>joda-time:joda-time</include>
                  <include>org.apache.httpcomponents:httpclient</include>
                  <include>org.apache.httpcomponents:httpcore</include>
                  <include>org.fusesource.leveldbjni:leveldbjni-all</include>
                  <include>org.iq80.leveldb:*</include>
                  <include>org.slf4j:jcl-over-slf4j</include>
                </includes>
              </artifactSet>
              <relocations>
                <relocation>
                  <pattern>com.amazonaws.</pattern>
                  <shadedPattern>io.packfs.shaded.com.amazonaws.</shadedPattern>
                </relocation>
                <relocation>
                  <pattern>com.fasterxml.jackson.</pattern>
                  <shadedPattern>io.packfs.shaded.com.fasterxml.jackson.</shadedPattern>
                </relocation>
                <relocation>
                  <pattern>com.google.common.</pattern>
                  <shadedPattern>io.packfs.shaded.com.google.common.</shadedPattern>
                </relocation>
                <relocation>
                  <pattern>com.google.protobuf.</pattern>
                  <shadedPattern>io.packfs.shaded.com.google.protobuf.</shadedPattern>
                </relocation>
                <relocation>
                  <pattern>com.google.thirdparty.</pattern>
                  <shadedPattern>io.packfs.shaded.com.google.thirdparty.</shadedPattern>
                </relocation>
                <relocation>
                  <pattern>io.netty.</pattern>
                  <shadedPattern>io.packfs.shaded.io.netty.</shadedPattern>
                </relocation>
                <relocation>
                  <pattern>org.apache.commons.codec.</pattern>
                  <shadedPattern>io.packfs.shaded.org.apache.commons.codec.</shadedPattern>
                </relocation>
                <relocation>
                  <pattern>org.apache.commons.logging.</pattern>
                  <shadedPattern>io.packfs.shaded.org.apache.commons.logging.</shadedPattern>
                </relocation>
                <relocation>
                  <pattern>org.apache.http.</pattern>
                  <shadedPattern>io.packfs.shaded.org.apache.http.</shadedPattern>
                </relocation>
                <relocation>
                  <pattern>org.iq80.leveldb.</pattern>
                  <shadedPattern>io.packfs.shaded.org.iq80.leveldb.</shadedPattern>
                </relocation>
                <relocation>
                  <pattern>org.joda.time.</pattern>
                  <shadedPattern>io.packfs.shaded.org.joda.time.</shadedPattern>
                </relocation>
              </relocations>
              <filters>
                <filter>
                  <!--
                    JNI binds by name, so these stay where they are. Spark has the same classes, and
                    either copy may win. The rest of this jar names org.iq80: relocated, it would
                    break Spark whenever packfs.jar came first.
                  -->
                  <artifact>org.fusesource.leveldbjni:leveldbjni-all</artifact>
                  <includes>
                    <include>META-INF/native/**</include>
                    <include>org/fusesource/hawtjni/**</include>
                    <include>org/fusesource/leveldbjni/internal/Native*</include>
                    <include>org/fusesource/leveldbjni/internal/Util*</include>
                  </includes>
                </filter>
                <filter>
                  <artifact>*:*</artifact>
                  <excludes>
                    <exclude>**/*.proto</exclude>
                    <exclude>META-INF/DEPENDENCIES</exclude>
                    <exclude>META-INF/INDEX.LIST</exclude>
                    <exclude>META-INF/MANIFEST.MF</exclude>
                    <exclude>META-INF/io.netty.versions.properties</exclude>
                    <exclude>META-INF/maven/**</exclude>
                    <exclude>META-INF/native-image/**</exclude>
                    <exclude>META-INF/proguard/**</exclude>
                    <exclude>META-INF/services/reactor.blockhound.*</exclude>
                    <exclude>META-INF/versions/**</exclude>
                    <exclude>module-info.class</exclude>
                  </excludes>
                </filter>
              </filters>
              <transformers>
                <transformer implementation="org.apache.maven.plugins.shade.resource.ServicesResourceTransformer"/>
                <transformer implementation="org.apache.maven.plugins.shade.resource.ApacheLicenseResourceTransformer"/>
                <transformer implementation="org.apache.maven.plugins.shade.resource.ApacheNoticeResourceTransformer">
                  <projectName>PackFS</projectName>
                  <organizationName>The PackFS authors</organizationName>
                  <organizationURL/>
                  <inceptionYear>2026</inceptionYear>
                </transformer>
                <transformer implementation="org.apache.maven.plugins.shade.resource.IncludeResourceTransformer">
                  <resource>META-INF/LICENSE</resource>
                  <file>${packfs.root}/LICENSE</file>
                </transformer>
                <transformer implementation="org.apache.maven.plugins.shade.resource.IncludeResourceTransformer">
                  <resource>META-INF/THIRD-PARTY.txt</resource>
                  <file>${project.basedir}/THIRD-PARTY.txt</file>
                </transformer>
                <transformer implementation="org.apache.maven.plugins.shade.resource.ManifestResourceTransformer">
                  <manifestEntries>
                    <Implementation-Title>PackFS</Implementation-Title>
                    <Implementation-Version>${project.version}</Implementation-Version>
                  </manifestEntries>
                </transformer>
              </transformers>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <id>tests</id>
      <activation>
        <property>
          <name>!launcher</name>
        </property>
      </activation>
      <dependencies>
        <dependency>
          <groupId>io.packfs</groupId>
          <artifactId>packing-core</artifactId>
          <type>test-jar</type>
          <scope>test</scope>
        </dependency>
      </dependencies>
    </profile>
  </profiles>
</project>
