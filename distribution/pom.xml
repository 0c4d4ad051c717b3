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

  <!-- What users get: packfs.jar as io.packfs:packfs, its sources and Javadoc, and the archive. -->
  <artifactId>packfs</artifactId>
  <description>A Hadoop file system that packs small files into blobs.</description>

  <!-- These order the build, and give Javadoc its class path. The installed POM has none. -->
  <dependencies>
    <dependency>
      <groupId>io.packfs</groupId>
      <artifactId>packing-cli</artifactId>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.alluxio</groupId>
      <artifactId>alluxio-core-common</artifactId>
      <version>${alluxio.version}</version>
      <scope>provided</scope>
      <exclusions>
        <exclusion><groupId>*</groupId><artifactId>*</artifactId></exclusion>
      </exclusions>
    </dependency>
  </dependencies>

  <build>
    <finalName>packfs</finalName>
    <!-- Maven warns of an empty jar, even one that is about to be replaced. -->
    <resources>
      <resource>
        <directory>${packfs.root}/licenses/packfs-jar</directory>
      </resource>
    </resources>
    <plugins>
      <plugin>
        <artifactId>maven-resources-plugin</artifactId>
        <executions>
          <execution>
            <!-- Overwrites this module's own jar, so that the artifact is packfs.jar to the byte. -->
            <id>take-the-shaded-jar</id>
            <phase>package</phase>
            <goals>
              <goal>copy-resources</goal>
            </goals>
            <configuration>
              <resources>
                <resource>
                  <directory>${packfs.root}/packing-ufs/target</directory>
                  <includes>
                    <include>packfs.jar</include>
                  </includes>
                </resource>
              </resources>
              <outputDirectory>${project.build.directory}</outputDirectory>
              <overwrite>true</overwrite>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <!-- Installs a POM with no parent and no dependencies, so that Ivy fetches only the jar. -->
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>flatten-maven-plugin</artifactId>
        <version>1.7.3</version>
        <executions>
          <execution>
            <phase>process-resources</phase>
            <goals>
              <goal>flatten</goal>
            </goals>
            <configuration>
              <outputDirectory>${project.build.directory}</outputDirectory>
              <flattenedPomFilename>packfs.pom</flattenedPomFilename>
              <pomElements>
                <description>keep</description>
                <dependencies>remove</dependencies>
                <profiles>remove</profiles>
              </pomElements>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-assembly-plugin</artifactId>
        <version>3.7.1</version>
        <executions>
          <execution>
            <id>archive</id>
            <phase>package</phase>
            <goals>
              <goal>single</goal>
            </goals>
            <configuration>
              <descriptors>
                <descriptor>src/assembly/archive.xml</descriptor>
              </descriptors>
              <finalName>packfs-${project.version}</finalName>
              <appendAssemblyId>false</appendAssemblyId>
              <attach>false</attach>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <id>sources-and-javadoc</id>
      <activation>
        <property>
          <name>!quick</name>
        </property>
      </activation>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-assembly-plugin</artifactId>
            <executions>
              <execution>
                <id>sources</id>
                <phase>package</phase>
                <goals>
                  <goal>single</goal>
                </goals>
                <configuration>
                  <descriptors>
                    <descriptor>src/assembly/sources.xml</descriptor>
                  </descriptors>
                </configuration>
              </execution>
            </executions>
          </plugin>
          <plugin>
            <artifactId>maven-javadoc-plugin</artifactId>
            <version>3.11.2</version>
            <executions>
              <execution>
                <goals>
                  <goal>jar</goal>
                </goals>
                <configuration>
                  <sourcepath>${packfs.root}/packing-core/src/main/java;${packfs.root}/worker-agent/src/main/java;${packfs.root}/packing-ufs/src/main/java</sourcepath>
                  <sourceFileIncludes>
                    <include>io/packfs/alluxio/PackingUnderFileSystemFactory.java</include>
                    <include>io/packfs/api/PublicApi.java</include>
                    <include>io/packfs/hadoop/PackFileSystem.java</include>
                    <include>io/packfs/hadoop/PackFs.java</include>
                    <include>io/packfs/worker/policy/BufferedFile.java</include>
                    <include>io/packfs/worker/policy/PackingPolicy.java</include>
                  </sourceFileIncludes>
                  <doctitle>PackFS ${project.version}</doctitle>
                  <windowtitle>PackFS ${project.version}</windowtitle>
                  <bottom>Any type that is not on these pages is internal.</bottom>
                  <show>public</show>
                  <use>false</use>
                  <doclint>all,-missing</doclint>
                  <detectOfflineLinks>false</detectOfflineLinks>
                  <quiet>true</quiet>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
