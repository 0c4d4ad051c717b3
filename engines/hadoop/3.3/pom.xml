<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.packfs</groupId>
    <artifactId>hadoop-release</artifactId>
    <version>0.1.0</version>
    <relativePath>../release/pom.xml</relativePath>
  </parent>

  <artifactId>hadoop-3.3</artifactId>
  <packaging>pom</packaging>
  <description>The oldest Hadoop that PackFS supports.</description>

  <dependencies>
    <dependency>
      <groupId>org.apache.hadoop</groupId>
      <artifactId>hadoop-common</artifactId>
      <version>3.3.4</version>
    </dependency>
    <dependency>
      <groupId>org.apache.hadoop</groupId>
      <artifactId>hadoop-hdfs-client</artifactId>
      <version>3.3.4</version>
    </dependency>
  </dependencies>
</project>
