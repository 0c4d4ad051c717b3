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

  <artifactId>packing-cli</artifactId>
  <description>The packfs command.</description>

  <dependencies>
    <dependency>
      <groupId>io.packfs</groupId>
      <artifactId>packing-ufs</artifactId>
    </dependency>
    <dependency>
      <groupId>org.apache.hadoop</groupId>
      <artifactId>hadoop-common</artifactId>
    </dependency>
    <dependency>
      <groupId>org.apache.hadoop</groupId>
      <artifactId>hadoop-hdfs-client</artifactId>
      <version>${hadoop.version}</version>
      <scope>runtime</scope>
    </dependency>
    <dependency>
      <groupId>info.picocli</groupId>
      <artifactId>picocli</artifactId>
      <version>4.7.7</version>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-api</artifactId>
      <scope>compile</scope>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-reload4j</artifactId>
      <scope>runtime</scope>
    </dependency>
  </dependencies>

  <build>
    <finalName>packfs-cli</finalName>
    <plugins>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <configuration>
          <!-- What the commands load. All that PackFS itself needs is in packfs.jar. -->
          <includeScope>runtime</includeScope>
          <includeArtifactIds>
            hadoop-common,hadoop-auth,hadoop-hdfs-client,
            hadoop-shaded-guava,hadoop-shaded-protobuf_3_25,
            commons-beanutils,commons-cli,commons-codec,commons-collections4,commons-compress,
            commons-configuration2,commons-io,commons-lang3,commons-logging,commons-text,
            avro,dnsjava,jackson-annotations,jackson-core,jackson-databind,kerb-core,kerb-util,
            picocli,re2j,snappy-java,stax2-api,woodstox-core,reload4j,slf4j-api,slf4j-reload4j
          </includeArtifactIds>
        </configuration>
        <executions>
          <execution>
            <id>copy-hadoop-runtime</id>
            <phase>package</phase>
            <goals>
              <goal>copy-dependencies</goal>
            </goals>
            <configuration>
              <outputDirectory>${project.build.directory}/lib</outputDirectory>
              <stripVersion>true</stripVersion>
              <overWriteReleases>true</overWriteReleases>
            </configuration>
          </execution>
          <execution>
            <!-- Written last: bin/packfs takes this file as the sign of a finished build. -->
            <id>list-hadoop-runtime</id>
            <phase>package</phase>
            <goals>
              <goal>list</goal>
            </goals>
            <configuration>
              <outputFile>${project.build.directory}/lib/VERSIONS.txt</outputFile>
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
