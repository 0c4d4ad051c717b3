package io.packfs.benchmarks.rig;

import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** The forms of the options' values. */
public final class Values {
  private Values() {}

  /** From 1 up. */
  public static final class Count implements ITypeConverter<Integer> {
    @Override
    public Integer convert(String text) {
      return Integer.valueOf(checked(text, "[1-9]\\d{0,8}", "a positive number"));
    }
  }

  /** From 0 up. */
  static final class Millis implements ITypeConverter<Integer> {
    @Override
    public Integer convert(String text) {
      return Integer.valueOf(checked(text, "\\d{1,6}", "a number of milliseconds"));
    }
  }

  /** Bytes, or powers of 1024. */
  static final class Size implements ITypeConverter<Long> {
    @Override
    public Long convert(String text) {
      checked(text, "[1-9]\\d{0,8}[kmg]?", "a size, such as 8192, 8k, 64m or 4g");
      int power = "kmg".indexOf(text.charAt(text.length() - 1)) + 1;
      return Long.parseLong(text.replaceAll("\\D", "")) << (10 * power);
    }
  }

  /** In dollars. */
  static final class Price implements ITypeConverter<Double> {
    @Override
    public Double convert(String text) {
      return Double.valueOf(checked(text, "\\d+(\\.\\d+)?", "a price, such as 0.005"));
    }
  }

  /** For a JVM. */
  static final class Flag implements ITypeConverter<String> {
    @Override
    public String convert(String text) {
      return checked(text, "-.+", "a JVM flag");
    }
  }

  private static String checked(String text, String form, String what) {
    if (!text.matches(form)) {
      throw new TypeConversionException("'" + text + "' is not " + what);
    }
    return text;
  }
}
