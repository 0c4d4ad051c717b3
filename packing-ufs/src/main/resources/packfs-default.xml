<?xml version="1.0" encoding="UTF-8"?>
<!-- FileContext has no service loader, so PackFileSystem adds this to Hadoop's defaults. -->
<configuration>
  <property>
    <name>fs.AbstractFileSystem.pack.impl</name>
    <value>io.packfs.hadoop.PackFs</value>
  </property>
</configuration>
