/**
 * Runs PackFS in child processes, on the shaded jar. A {@code Sandbox} holds a test's stores and
 * machines, a {@code Machine} starts each {@code Child}, and a {@code Driver} is a child that takes
 * commands. No child outlives its test, or sees the real home directory.
 *
 * <p>Code that runs in a child may use only the JDK, Hadoop and packfs.jar.
 */
package io.packfs.harness;
