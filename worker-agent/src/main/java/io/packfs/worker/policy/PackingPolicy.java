package io.packfs.worker.policy;

import io.packfs.api.PublicApi;
import java.util.Comparator;

/**
 * Orders the files of a blob. Put those that are read together next to each other, and one GET will
 * serve many. Files that compare equal stay in the order of their arrival.
 *
 * <p>Implement it in a public class with a public constructor that takes no arguments, and name
 * that class in {@code fs.pack.policy}.
 */
@PublicApi
public interface PackingPolicy extends Comparator<BufferedFile> {}
