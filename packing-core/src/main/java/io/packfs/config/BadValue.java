package io.packfs.config;

/** Text that a setting cannot take. The message gives cause and remedy, but not key or value. */
final class BadValue extends Exception {
  private static final long serialVersionUID = 1L;

  BadValue(String cause, String remedy) {
    super(cause + ". " + remedy + ".");
  }
}
