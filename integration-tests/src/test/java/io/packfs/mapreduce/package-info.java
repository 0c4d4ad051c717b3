/** Real releases of Hadoop, with HDFS, YARN and MapReduce, each in JVMs of its own. */
package io.packfs.mapreduce;
