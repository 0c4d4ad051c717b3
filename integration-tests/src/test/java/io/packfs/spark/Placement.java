package io.packfs.spark;

/** How the driver and the executors get packfs.jar. */
enum Placement {
  /** Through --jars, with both keys that name its classes. */
  JARS_OPTION,
  /** On the system class path, before Spark's own jars. */
  FIRST,
  /** On the system class path, after Spark's own jars. */
  LAST
}
