package dev.cellguard.bench;

import dev.cellguard.internal.codec.Blocks;
import dev.cellguard.internal.codec.Envelope;
import dev.cellguard.internal.codec.Marks;
import dev.cellguard.internal.codec.NativeLibrary;
import dev.cellguard.internal.codec.Placement;
import dev.cellguard.internal.codec.WriteId;
import dev.cellguard.testing.SampleData;
import dev.cellguard.testing.ScratchTable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.KeyValue;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/** JMH's view of the checks on a small cell, and of each crossing into the core. */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
public class BoundaryBenchmarks {
  private static final int BLOCK_BYTES = 1000 << 10;

  private final byte[] logs = SampleData.logs(BLOCK_BYTES, 1);
  private final byte[] random = SampleData.random(BLOCK_BYTES, 1);
  private final byte[] target = new byte[BLOCK_BYTES];
  private final long[] entry = new long[1];
  private final Cell small = cell(SampleData.random(100, 1));
  private Cell envelope = small;
  private byte[] packed = {};

  /** Loads the core, and makes the envelope of one block of logs. */
  @Setup
  public void encode() throws IOException {
    NativeLibrary.load();
    packed = Objects.requireNonNull(encodeLogs());
    byte[] preview = Arrays.copyOf(logs, Marks.PREVIEW_BYTES);
    envelope =
        cell(
            Envelope.header(
                preview,
                Placement.CHUNKS,
                BLOCK_BYTES,
                BLOCK_BYTES,
                entry,
                WriteId.fresh(),
                Envelope.NO_OWNER));
  }

  /** All that a small cell costs on a read. */
  @Benchmark
  public boolean checkSmallCell() {
    return Marks.mayBeEnvelope(small) || Marks.isReserved(small);
  }

  /** A crossing with next to no work behind it. */
  @Benchmark
  public Envelope parseHeader() throws IOException {
    return Objects.requireNonNull(Envelope.parse(envelope));
  }

  /** Compresses and checksums a block. */
  @Benchmark
  public byte @Nullable [] encodeLogs() throws IOException {
    return Blocks.encodeBlock(logs, 0, BLOCK_BYTES, true, entry);
  }

  /** Samples and checksums a block that stays raw. */
  @Benchmark
  public byte @Nullable [] encodeRandom() throws IOException {
    return Blocks.encodeBlock(random, 0, BLOCK_BYTES, true, entry);
  }

  /** Checks and decompresses a block. */
  @Benchmark
  public void decodeLogs() throws IOException {
    parseHeader().decode(0, ByteBuffer.wrap(packed), target, 0);
  }

  private static Cell cell(byte[] value) {
    byte[] name = ScratchTable.family();
    return new KeyValue(name, name, name, value);
  }
}
