package dev.cellguard.bench;

import java.util.stream.DoubleStream;

/** The median of some measurements, and the range that holds their middle half. */
record Quartiles(double lower, double median, double upper) {
  static Quartiles of(DoubleStream measurements) {
    double[] sorted = measurements.sorted().toArray();
    return new Quartiles(at(sorted, 0.25), at(sorted, 0.5), at(sorted, 0.75));
  }

  private static double at(double[] sorted, double share) {
    double position = share * (sorted.length - 1);
    double below = sorted[(int) Math.floor(position)];
    double above = sorted[(int) Math.ceil(position)];
    return below + (above - below) * (position - Math.floor(position));
  }
}
