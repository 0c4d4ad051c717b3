<?xml version="1.0" encoding="UTF-8"?>
<!--
  bin/packfs reads this file, unless HADOOP_CONF_DIR names another directory.
  pack://local works with nothing set. docs/configuration.md has the rules.

  fs.pack.KEY applies to all volumes, and fs.pack.volume.VOLUME.KEY to one.
-->
<configuration>
  <!-- A volume on S3, reached as pack://logs/ -->
  <!-- <property><name>fs.pack.volume.logs.store</name><value>s3://bucket/logs</value></property> -->

  <!-- Needed only where packfs.jar is not on the system class path, as with Spark's "jars" option. -->
  <!-- <property><name>fs.pack.impl</name><value>io.packfs.hadoop.PackFileSystem</value></property> -->
  <!-- <property><name>fs.AbstractFileSystem.pack.impl</name><value>io.packfs.hadoop.PackFs</value></property> -->

  <!-- Begin: generated from io.packfs.config.Keys -->

  <!-- Where the volume is kept: file:///dir, s3://bucket/prefix, or a directory of another
       Hadoop file system, such as hdfs://namenode/dir or gs://bucket/dir. Required, except for
       the volume local, which defaults to ~/.packfs/local. -->
  <!-- <property><name>fs.pack.store</name><value></value></property> -->

  <!-- The S3 server, if it is not AWS: https://HOST or http://HOST:PORT. Falls back to
       fs.s3a.endpoint. -->
  <!-- <property><name>fs.pack.s3.endpoint</name><value></value></property> -->

  <!-- The bucket's region. Falls back to fs.s3a.endpoint.region. -->
  <!-- <property><name>fs.pack.s3.region</name><value></value></property> -->

  <!-- Whether to name the bucket in the path, not in the host name. Most servers other than
       AWS need true. Falls back to fs.s3a.path.style.access. -->
  <!-- <property><name>fs.pack.s3.path.style.access</name><value>false</value></property> -->

  <!-- Whether to follow AWS to the bucket's region, if that is not the one that is set. Falls
       back to fs.s3a.cross.region.access.enabled. -->
  <!-- <property><name>fs.pack.s3.cross.region.access.enabled</name><value>true</value></property> -->

  <!-- Whether an endpoint without a scheme has HTTPS. Falls back to
       fs.s3a.connection.ssl.enabled. -->
  <!-- <property><name>fs.pack.s3.connection.ssl.enabled</name><value>true</value></property> -->

  <!-- Whether to use AWS's FIPS endpoint of the region. Falls back to fs.s3a.endpoint.fips. -->
  <!-- <property><name>fs.pack.s3.endpoint.fips</name><value>false</value></property> -->

  <!-- Whether to agree to pay in another's bucket. Falls back to
       fs.s3a.requester.pays.enabled. -->
  <!-- <property><name>fs.pack.s3.requester.pays.enabled</name><value>false</value></property> -->

  <!-- A canned ACL for every object, such as BucketOwnerFullControl. Falls back to
       fs.s3a.acl.default. -->
  <!-- <property><name>fs.pack.s3.acl.default</name><value></value></property> -->

  <!-- Those of S3A's settings that PackFS refuses, and should go without instead. -->
  <!-- <property><name>fs.pack.s3.without</name><value></value></property> -->

  <!-- The classes to ask for credentials, in order, as S3A takes them. Falls back to
       fs.s3a.aws.credentials.provider. -->
  <!-- <property><name>fs.pack.s3.aws.credentials.provider</name><value></value></property> -->

  <!-- The access key. Without one, S3A's providers or the AWS default chain apply. Falls back
       to fs.s3a.access.key. -->
  <!-- <property><name>fs.pack.s3.access.key</name><value></value></property> -->

  <!-- The secret that goes with the access key. Falls back to fs.s3a.secret.key. -->
  <!-- <property><name>fs.pack.s3.secret.key</name><value></value></property> -->

  <!-- The token that goes with a temporary access key. Falls back to fs.s3a.session.token. -->
  <!-- <property><name>fs.pack.s3.session.token</name><value></value></property> -->

  <!-- A role to assume with the credentials. Falls back to fs.s3a.assumed.role.arn. -->
  <!-- <property><name>fs.pack.s3.assumed.role.arn</name><value></value></property> -->

  <!-- The external id that the role's trust policy asks for. Falls back to
       fs.s3a.assumed.role.external.id. -->
  <!-- <property><name>fs.pack.s3.assumed.role.external.id</name><value></value></property> -->

  <!-- The name of the role's sessions. Falls back to fs.s3a.assumed.role.session.name. -->
  <!-- <property><name>fs.pack.s3.assumed.role.session.name</name><value>packfs</value></property> -->

  <!-- A policy, in JSON, that narrows what the role's sessions may do. Falls back to
       fs.s3a.assumed.role.policy. -->
  <!-- <property><name>fs.pack.s3.assumed.role.policy</name><value></value></property> -->

  <!-- The classes to ask for the credentials that assume S3A's role. Falls back to
       fs.s3a.assumed.role.credentials.provider. -->
  <!-- <property><name>fs.pack.s3.assumed.role.credentials.provider</name><value></value></property> -->

  <!-- The region of STS, if not the bucket's. Falls back to
       fs.s3a.assumed.role.sts.endpoint.region. -->
  <!-- <property><name>fs.pack.s3.assumed.role.sts.endpoint.region</name><value></value></property> -->

  <!-- The STS server, for a role or a web identity. The default is AWS's, in the bucket's
       region. Falls back to fs.s3a.assumed.role.sts.endpoint. -->
  <!-- <property><name>fs.pack.s3.assumed.role.sts.endpoint</name><value></value></property> -->

  <!-- Server-side encryption of every object: AES256, SSE-KMS or DSSE-KMS. With none, the
       bucket's default applies. Falls back to fs.s3a.encryption.algorithm. -->
  <!-- <property><name>fs.pack.s3.encryption.algorithm</name><value>none</value></property> -->

  <!-- The KMS key's id or ARN. Without one, S3 uses the key that AWS manages. Falls back to
       fs.s3a.encryption.key. -->
  <!-- <property><name>fs.pack.s3.encryption.key</name><value></value></property> -->

  <!-- An HTTP proxy for S3 and STS. Falls back to fs.s3a.proxy.host. -->
  <!-- <property><name>fs.pack.s3.proxy.host</name><value></value></property> -->

  <!-- The proxy's port. Falls back to fs.s3a.proxy.port. -->
  <!-- <property><name>fs.pack.s3.proxy.port</name><value></value></property> -->

  <!-- The user, for a proxy that asks for one. Falls back to fs.s3a.proxy.username. -->
  <!-- <property><name>fs.pack.s3.proxy.username</name><value></value></property> -->

  <!-- That user's password. Falls back to fs.s3a.proxy.password. -->
  <!-- <property><name>fs.pack.s3.proxy.password</name><value></value></property> -->

  <!-- A PEM file of certificate authorities to trust for S3 and STS, beside the JVM's. -->
  <!-- <property><name>fs.pack.s3.ca.file</name><value></value></property> -->

  <!-- The server of a gs:// store, if it is not Google's. One with http:// gets no token. -->
  <!-- <property><name>fs.pack.gcs.endpoint</name><value></value></property> -->

  <!-- The connection string for a wasbs:// store. Without one, Azure's default credentials
       apply. -->
  <!-- <property><name>fs.pack.azure.connection.secret</name><value></value></property> -->

  <!-- The local directory for the spool and the LevelDB tables. Without a writable home, the
       default is in the container's local directory. -->
  <!-- <property><name>fs.pack.state.dir</name><value>~/.packfs/state</value></property> -->

  <!-- With buffered, a close returns once the file is in the local spool. With strict, every
       close, hflush and namespace change waits for the bucket. -->
  <!-- <property><name>fs.pack.durability</name><value>buffered</value></property> -->

  <!-- The paths that make a call a commit, or none. Each matches whole names at the end of a
       path; * is any text and each # one digit or more. The durability page explains them. -->
  <!-- <property><name>fs.pack.commit.patterns</name><value>staging:_temporary, staging:.spark-staging-*, staging:.hive-staging*, marker:_SUCCESS, log:_delta_log/#.json, log:_delta_log/*commits/#.*.json, log:*.metadata.json, log:*.metadata.json.gz, log:offsets/#, log:commits/#, log:_spark_metadata/#, log:_spark_metadata/#.compact, log:chk-#/_metadata, log:savepoint-*/_metadata, log:snapshot/snapshot-#, log:schema/schema-#, log:.hoodie/#*commit, log:.hoodie/timeline/#*commit, log:*delta_#######_#######*/*, log:base_#######*/*, draft:._WIP_*, outbox:.hive-staging*, staging:tmp/presto-*/*-*-*-*-*, outbox:tmp/presto-*/*-*-*-*-*</value></property> -->

  <!-- A name that all processes of one application share, so that others' crashes do not fail
       its commits. The default is Spark's or YARN's id for it, if there is one. -->
  <!-- <property><name>fs.pack.application</name><value></value></property> -->

  <!-- How long a loss stays on record, and keeps the blobs that may hold older copies. It must
       be longer than any job. -->
  <!-- <property><name>fs.pack.loss.hold</name><value>7d</value></property> -->

  <!-- The largest blob. From 64k to 5g. -->
  <!-- <property><name>fs.pack.blob.size</name><value>1g</value></property> -->

  <!-- The longest wait before buffered files are packed. -->
  <!-- <property><name>fs.pack.flush.interval</name><value>5s</value></property> -->

  <!-- Writers wait while the oldest change not in the bucket is older than this. It must
       exceed flush.interval. -->
  <!-- <property><name>fs.pack.max.lag</name><value>60s</value></property> -->

  <!-- How long a call waits for the store or a master. -->
  <!-- <property><name>fs.pack.timeout</name><value>5m</value></property> -->

  <!-- How long a dead blob, an old checkpoint and its journal stay, for readers that still use
       them. -->
  <!-- <property><name>fs.pack.gc.grace</name><value>1h</value></property> -->

  <!-- The least time between two collections in the background. -->
  <!-- <property><name>fs.pack.gc.interval</name><value>1h</value></property> -->

  <!-- The most bytes a second that such a collection moves. From 64k to 1t. -->
  <!-- <property><name>fs.pack.gc.rate</name><value>32m</value></property> -->

  <!-- A blob is rewritten if that costs less than keeping its dead bytes for this long. -->
  <!-- <property><name>fs.pack.gc.horizon</name><value>90d</value></property> -->

  <!-- Deleted bytes leave the bucket within this time, whatever that costs, while a master
       runs. It must be at least gc.grace and three times gc.interval. -->
  <!-- <property><name>fs.pack.gc.erase.within</name><value></value></property> -->

  <!-- Whether the store has the classes Standard-IA and Glacier Instant Retrieval, for files
       under a hint. The default is true on AWS, and false anywhere else. -->
  <!-- <property><name>fs.pack.tiering</name><value></value></property> -->

  <!-- S3 Standard's prices in dollars: a GB-month, 1,000 PUTs, 1,000 GETs and a GB read, and
       then the least days that are billed. -->
  <!-- <property><name>fs.pack.price.standard</name><value>storage=0.023,put=0.005,get=0.0004,retrieval=0,days=0</value></property> -->

  <!-- The same for Standard-IA. -->
  <!-- <property><name>fs.pack.price.standard.ia</name><value>storage=0.0125,put=0.01,get=0.001,retrieval=0.01,days=30</value></property> -->

  <!-- The same for Glacier Instant Retrieval. -->
  <!-- <property><name>fs.pack.price.glacier.ir</name><value>storage=0.004,put=0.02,get=0.01,retrieval=0.03,days=90</value></property> -->

  <!-- The most local disk for buffered files. From 1m to 1p. -->
  <!-- <property><name>fs.pack.spool.size</name><value>8g</value></property> -->

  <!-- The most memory for the process's read cache. From 0 to 1t. The default is a quarter of
       the JVM's largest heap, and at most 512m. -->
  <!-- <property><name>fs.pack.cache.size</name><value></value></property> -->

  <!-- A file this large skips the spool. From 64k to 32m. -->
  <!-- <property><name>fs.pack.large.file.size</name><value>16m</value></property> -->

  <!-- With zstd, this process compresses what it writes, where that saves space. With none it
       does not. Every process reads both. -->
  <!-- <property><name>fs.pack.compression</name><value>none</value></property> -->

  <!-- How many uploads run at once. From 1 to 1024. -->
  <!-- <property><name>fs.pack.packing.threads</name><value>16</value></property> -->

  <!-- The order of files in a blob: directory (by parent, then name), arrival, or the name of
       a policy class. -->
  <!-- <property><name>fs.pack.policy</name><value>directory</value></property> -->

  <!-- Whether this process may run the master and a worker. With auto, it hosts when nobody
       does, and hands over when idle. With always, it takes over from an auto host and never
       hands over. With never, it is only a client. -->
  <!-- <property><name>fs.pack.host</name><value>auto</value></property> -->

  <!-- On how many machines a change is held until it is in the bucket, where daemons run on
       that many. From 1 to 5. The master's value counts. -->
  <!-- <property><name>fs.pack.copies</name><value>2</value></property> -->

  <!-- Where this process runs, as /RACK/MACHINE. By default processes share a machine if they
       share a kernel, and a daemon's rack is what Hadoop's topology mapping says. -->
  <!-- <property><name>fs.pack.location</name><value></value></property> -->

  <!-- Whether to read from the bucket alone, with no master, and never write to it. Such a
       client lags by about two flush intervals. -->
  <!-- <property><name>fs.pack.read.only</name><value>false</value></property> -->

  <!-- The address to listen on. The default is loopback if the store is a local directory or
       its server is on loopback, and otherwise all addresses. -->
  <!-- <property><name>fs.pack.bind.address</name><value></value></property> -->

  <!-- The host name or address at which other processes reach this one. The default is the
       bind address, unless that is all addresses: then the pod's IP on Kubernetes, NM_HOST on
       YARN, and otherwise this machine's non-loopback address. -->
  <!-- <property><name>fs.pack.advertised.address</name><value></value></property> -->

  <!-- The TCP port to listen on. With 0, any free port. -->
  <!-- <property><name>fs.pack.port</name><value>0</value></property> -->

  <!-- The address of the web page, the health route and the metrics. On any but loopback, all
       three need the token. -->
  <!-- <property><name>fs.pack.web.address</name><value>127.0.0.1</value></property> -->

  <!-- Their TCP port. With 0, any free port, and with -1, none. If it is not set, packfs
       master uses 9750, or any free port if that is taken, and other hosts use none. -->
  <!-- <property><name>fs.pack.web.port</name><value></value></property> -->

  <!-- The secret that all three ask of every visitor: 16 or more ASCII characters, with no
       spaces. If it is not set, the master makes one and keeps it in state.dir, and on
       loopback only the page needs it. -->
  <!-- <property><name>fs.pack.web.token</name><value></value></property> -->

  <!-- The address at which packfs gateway listens. -->
  <!-- <property><name>fs.pack.gateway.address</name><value>127.0.0.1</value></property> -->

  <!-- Its TCP port. With 0, any free port. -->
  <!-- <property><name>fs.pack.gateway.port</name><value>9760</value></property> -->

  <!-- The access key that its clients sign with. If neither it nor the secret is set, the
       gateway makes a pair and keeps it in state.dir. -->
  <!-- <property><name>fs.pack.gateway.access.key</name><value></value></property> -->

  <!-- The secret that goes with it. -->
  <!-- <property><name>fs.pack.gateway.secret.key</name><value></value></property> -->

  <!-- A PEM file with the gateway's certificate and its chain. With it, the gateway serves
       only HTTPS. -->
  <!-- <property><name>fs.pack.gateway.certificate</name><value></value></property> -->

  <!-- A PEM file with that certificate's private key, in PKCS #8. The default is the
       certificate's file. -->
  <!-- <property><name>fs.pack.gateway.certificate.key</name><value></value></property> -->

  <!-- A request to the host VOLUME.DOMAIN names its bucket there, and not in its path. -->
  <!-- <property><name>fs.pack.gateway.domain</name><value>localhost</value></property> -->

  <!-- A multipart upload that is not completed within this time is removed. -->
  <!-- <property><name>fs.pack.gateway.upload.expiry</name><value>7d</value></property> -->

  <!-- End: generated -->
</configuration>
