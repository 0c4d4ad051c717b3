package io.packfs.worker.policy;

import java.util.Comparator;

/**
 * Orders the files of a blob. Put those that are read together next to each other, and one GET will
 * serve many. Files that compare equal stay in the order of their arrival.
 *
 * <p>Public API: implement it in a public class with a public constructor that takes no arguments,
 * and name that class in {@code fs.pack.policy}.
 */
public interface PackingPolicy extends Comparator<BufferedFile> {}
