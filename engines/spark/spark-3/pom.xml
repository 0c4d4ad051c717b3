<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <!-- No parent: the versions that PackFS pins must not reach Spark's class path. -->
  <groupId>io.packfs</groupId>
  <artifactId>spark-3</artifactId>
  <version>0.1.0</version>
  <packaging>pom</packaging>
  <description>Makes target/ a SPARK_HOME of Spark 3.</description>

  <properties>
    <spark.version>3.5.10</spark.version>
    <guava.version>14.0.1</guava.version>
    <delta.version>3.3.3</delta.version>
    <iceberg.version>1.12.0</iceberg.version>
  </properties>

  <profiles>
    <!-- A profile, because Maven fetches an imported POM even for a module that it does not build. -->
    <profile>
      <id>tests</id>
      <activation>
        <property>
          <name>!launcher</name>
        </property>
      </activation>
      <dependencyManagement>
        <dependencies>
          <dependency>
            <groupId>org.apache.spark</groupId>
            <artifactId>spark-parent_2.12</artifactId>
            <version>${spark.version}</version>
            <type>pom</type>
            <scope>import</scope>
          </dependency>
        </dependencies>
      </dependencyManagement>
    </profile>

    <!-- For the benchmark: S3A of the Hadoop that this Spark bundles, and its committers. -->
    <profile>
      <id>s3a</id>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-dependency-plugin</artifactId>
            <executions>
              <execution>
                <id>s3a</id>
                <phase>package</phase>
                <goals>
                  <goal>copy</goal>
                </goals>
                <configuration>
                  <artifactItems>
                    <artifactItem>
                      <groupId>org.apache.spark</groupId>
                      <artifactId>spark-hadoop-cloud_2.12</artifactId>
                      <version>${spark.version}</version>
                    </artifactItem>
                    <artifactItem>
                      <groupId>org.apache.hadoop</groupId>
                      <artifactId>hadoop-aws</artifactId>
                      <version>3.3.4</version>
                    </artifactItem>
                    <artifactItem>
                      <groupId>com.amazonaws</groupId>
                      <artifactId>aws-java-sdk-bundle</artifactId>
                      <version>1.12.262</version>
                    </artifactItem>
                  </artifactItems>
                  <stripVersion>true</stripVersion>
                  <outputDirectory>${project.build.directory}/s3a</outputDirectory>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>

  <dependencies>
    <dependency>
      <groupId>org.apache.spark</groupId>
      <artifactId>spark-sql_2.12</artifactId>
      <version>${spark.version}</version>
    </dependency>
    <!-- Spark's POMs leave this to its distribution. -->
    <dependency>
      <groupId>com.google.guava</groupId>
      <artifactId>guava</artifactId>
      <version>${guava.version}</version>
      <scope>runtime</scope>
    </dependency>
  </dependencies>

  <build>
    <pluginManagement>
      <plugins>
        <!-- So that "mvn spotless:apply" passes over this module. -->
        <plugin>
          <groupId>com.diffplug.spotless</groupId>
          <artifactId>spotless-maven-plugin</artifactId>
          <version>3.11.0</version>
        </plugin>
      </plugins>
    </pluginManagement>
    <plugins>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <version>3.8.1</version>
        <executions>
          <execution>
            <id>spark-home</id>
            <phase>package</phase>
            <goals>
              <goal>copy-dependencies</goal>
            </goals>
            <configuration>
              <includeScope>runtime</includeScope>
              <!-- So that a new version replaces the old one. -->
              <stripVersion>true</stripVersion>
              <prependGroupId>true</prependGroupId>
              <outputDirectory>${project.build.directory}/jars</outputDirectory>
            </configuration>
          </execution>
          <execution>
            <id>table-formats</id>
            <phase>package</phase>
            <goals>
              <goal>copy</goal>
            </goals>
            <configuration>
              <artifactItems>
                <artifactItem>
                  <groupId>io.delta</groupId>
                  <artifactId>delta-spark_2.12</artifactId>
                  <version>${delta.version}</version>
                </artifactItem>
                <artifactItem>
                  <groupId>io.delta</groupId>
                  <artifactId>delta-storage</artifactId>
                  <version>${delta.version}</version>
                </artifactItem>
                <artifactItem>
                  <groupId>org.apache.iceberg</groupId>
                  <artifactId>iceberg-spark-runtime-3.5_2.12</artifactId>
                  <version>${iceberg.version}</version>
                </artifactItem>
              </artifactItems>
              <stripVersion>true</stripVersion>
              <outputDirectory>${project.build.directory}/table-formats</outputDirectory>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
