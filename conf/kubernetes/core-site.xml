<?xml version="1.0" encoding="UTF-8"?>
<configuration>
  <property><name>fs.pack.volume.data.store</name><value>s3://bucket/data</value></property>
  <property><name>fs.pack.port</name><value>7400</value></property>
  <property><name>fs.pack.gateway.address</name><value>0.0.0.0</value></property>
</configuration>
