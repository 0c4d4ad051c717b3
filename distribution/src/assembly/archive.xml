<?xml version="1.0" encoding="UTF-8"?>
<assembly xmlns="http://maven.apache.org/ASSEMBLY/2.2.0"
          xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
          xsi:schemaLocation="http://maven.apache.org/ASSEMBLY/2.2.0 https://maven.apache.org/xsd/assembly-2.2.0.xsd">
  <id>archive</id>
  <formats>
    <format>tar.gz</format>
  </formats>

  <!-- Every mode is given, so that the builder's umask does not show. -->
  <files>
    <file>
      <source>${packfs.jar}</source>
      <outputDirectory>lib</outputDirectory>
      <fileMode>0644</fileMode>
    </file>
    <file>
      <source>${packfs.root}/packing-cli/target/packfs-cli.jar</source>
      <outputDirectory>lib</outputDirectory>
      <fileMode>0644</fileMode>
    </file>
  </files>
  <fileSets>
    <!-- Entries for two directories, which would otherwise get the umask of whoever unpacks. -->
    <fileSet>
      <directory>${packfs.root}/bin</directory>
      <outputDirectory>.</outputDirectory>
      <excludes>
        <exclude>*/**</exclude>
      </excludes>
      <directoryMode>0755</directoryMode>
    </fileSet>
    <fileSet>
      <directory>${packfs.root}/bin</directory>
      <outputDirectory>lib</outputDirectory>
      <excludes>
        <exclude>*/**</exclude>
      </excludes>
      <directoryMode>0755</directoryMode>
    </fileSet>
    <fileSet>
      <directory>${packfs.root}/bin</directory>
      <outputDirectory>bin</outputDirectory>
      <fileMode>0755</fileMode>
      <directoryMode>0755</directoryMode>
    </fileSet>
    <fileSet>
      <directory>${packfs.root}/packing-cli/target/lib</directory>
      <outputDirectory>lib/third-party</outputDirectory>
      <fileMode>0644</fileMode>
      <directoryMode>0755</directoryMode>
    </fileSet>
    <fileSet>
      <directory>${packfs.root}</directory>
      <outputDirectory/>
      <includes>
        <include>LICENSE</include>
        <include>README.md</include>
        <include>conf/**</include>
        <include>docs/**</include>
        <include>licenses/**</include>
      </includes>
      <fileMode>0644</fileMode>
      <directoryMode>0755</directoryMode>
    </fileSet>
  </fileSets>
</assembly>
