package io.packfs.master.placement;

/** A process, and where it runs. */
public final class Site {
  public final long id;
  public final String rack;
  public final String machine;

  /** What it can hold for others, in any unit. With 0 it is nobody's mirror. */
  public final long capacity;

  /** Whether it holds changes of its own, which need mirrors. */
  public final boolean primary;

  /** The location is {@code /rack/machine}, and the rack may have more levels. */
  public Site(long id, String location, long capacity, boolean primary) {
    this.id = id;
    this.rack = location.substring(0, location.lastIndexOf('/'));
    this.machine = location;
    this.capacity = capacity;
    this.primary = primary;
  }
}
