<?xml version="1.0" encoding="UTF-8"?>
<!--
  Properties to add to Hadoop's own core-site.xml, on every node. They make pack://data/ a volume.
  packfs.jar goes in $HADOOP_HOME/share/hadoop/common/lib/. See docs/mapreduce.md.
-->
<configuration>
  <!-- Credentials come from the fs.s3a. settings, or the AWS default chain. -->
  <property>
    <name>fs.pack.volume.data.store</name>
    <value>s3://bucket/data</value>
  </property>

  <!-- A local disk that outlives YARN's containers. Every user must be able to write to its parent. -->
  <property>
    <name>fs.pack.state.dir</name>
    <value>/var/lib/packfs-jobs/${user.name}</value>
  </property>

  <!-- If daemons serve the volume, and no job should host it while they are down. -->
  <!-- <property><name>fs.pack.volume.data.host</name><value>never</value></property> -->
</configuration>
