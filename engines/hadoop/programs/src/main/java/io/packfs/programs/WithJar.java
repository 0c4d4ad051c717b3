package io.packfs.programs;

import java.io.File;
import java.io.IOException;
import java.lang.reflect.Modifier;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.Arrays;
import java.util.Collections;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import org.apache.hadoop.fs.FsShell;

/**
 * Given packfs.jar and a directory, links the jar's public classes and takes the {@link ApiTour}.
 * Given the jar and a command, runs Hadoop's shell. Unless the class path has the jar, it comes
 * from a child loader, as with Spark's {@code --jars}.
 */
public final class WithJar {
  private WithJar() {}

  public static void main(String[] args) throws Exception {
    File jar = new File(args[0]);
    ClassLoader loader = new URLClassLoader(new URL[] {jar.toURI().toURL()});
    Thread.currentThread().setContextClassLoader(loader);
    if (args[1].startsWith("-")) {
      FsShell.main(Arrays.copyOfRange(args, 1, args.length));
      return;
    }
    ApiTour.main(new String[] {args[1]});
    linkPublicClasses(jar, loader);
    Class<?> fileSystem = loader.loadClass("io.packfs.hadoop.PackFileSystem");
    System.out.println(
        "loader: " + (loader.equals(fileSystem.getClassLoader()) ? "child" : "system"));
  }

  /** Frameworks reflect on classes, which loads every type that their members name. */
  @SuppressWarnings("ReturnValueIgnored")
  private static void linkPublicClasses(File jar, ClassLoader loader)
      throws IOException, ClassNotFoundException {
    try (JarFile entries = new JarFile(jar)) {
      for (JarEntry entry : Collections.list(entries.entries())) {
        // The class for HBase needs Hadoop 3.3.6, and loads only where a user names it.
        if (entry
            .getName()
            .matches("io/packfs/(?!shaded/|alluxio/|flink/|hadoop/LeaseRecoverable).*\\.class")) {
          String name = entry.getName().replaceFirst("\\.class$", "").replace('/', '.');
          Class<?> type = Class.forName(name, false, loader);
          if (Modifier.isPublic(type.getModifiers())) {
            Class.forName(name, true, loader);
            type.getDeclaredConstructors();
            type.getDeclaredFields();
            type.getDeclaredMethods();
            type.getMethods();
          }
        }
      }
    }
  }
}
