package io.packfs.spark;

/** A release of Spark, and the module of engines/spark that fetches it. */
enum Release {
  SPARK_3("spark-3", "2.12"),
  SPARK_4("spark-4", "2.13");

  final String module;
  final String scalaVersion;

  Release(String module, String scalaVersion) {
    this.module = module;
    this.scalaVersion = scalaVersion;
  }
}
