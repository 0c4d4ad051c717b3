<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.packfs</groupId>
    <artifactId>packfs-parent</artifactId>
    <version>0.1.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>hadoop-engines</artifactId>
  <packaging>pom</packaging>
  <description>The releases of Hadoop that the integration tests run.</description>

  <modules>
    <module>release</module>
    <module>3.3</module>
    <module>3.4</module>
    <module>3.5</module>
    <module>programs</module>
  </modules>

  <!-- These only order the build. -->
  <dependencies>
    <dependency>
      <groupId>io.packfs</groupId>
      <artifactId>hadoop-3.3</artifactId>
      <version>${project.version}</version>
      <type>pom</type>
      <exclusions>
        <exclusion><groupId>*</groupId><artifactId>*</artifactId></exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>io.packfs</groupId>
      <artifactId>hadoop-3.4</artifactId>
      <version>${project.version}</version>
      <type>pom</type>
      <exclusions>
        <exclusion><groupId>*</groupId><artifactId>*</artifactId></exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>io.packfs</groupId>
      <artifactId>hadoop-3.5</artifactId>
      <version>${project.version}</version>
      <type>pom</type>
      <exclusions>
        <exclusion><groupId>*</groupId><artifactId>*</artifactId></exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>io.packfs</groupId>
      <artifactId>hadoop-programs</artifactId>
      <version>${project.version}</version>
      <exclusions>
        <exclusion><groupId>*</groupId><artifactId>*</artifactId></exclusion>
      </exclusions>
    </dependency>
  </dependencies>
</project>
