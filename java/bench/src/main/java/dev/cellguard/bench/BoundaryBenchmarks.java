package dev.cellguard.bench;

import dev.cellguard.internal.codec.Envelope;
import dev.cellguard.internal.codec.Marks;
import dev.cellguard.internal.codec.NativeLibrary;
import dev.cellguard.internal.codec.Slot;
import dev.cellguard.internal.codec.ValueSealer;
import dev.cellguard.internal.concurrent.Workers;
import dev.cellguard.testing.SampleData;
import dev.cellguard.testing.ScratchTable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.KeyValue;
import org.apache.hadoop.hbase.util.Bytes;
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
  private final Workers workers = new Workers();
  private final Cell small = cell(SampleData.random(100, 1));
  private Cell envelope = small;
  private byte[] packed = {};

  /** Loads the core, and makes the envelope of one block of logs. */
  @Setup
  public void encode() throws IOException {
    NativeLibrary.load();
    ValueSealer sealer = newSealer();
    packed = sealer.seal(logs, 0, BLOCK_BYTES, workers).get(0);
    envelope = cell(Bytes.add(sealer.layOut(small).header, packed));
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

  /** Plans a value, and compresses, encrypts and checksums its one block. */
  @Benchmark
  public List<byte[]> encodeLogs() throws IOException {
    return newSealer().seal(logs, 0, BLOCK_BYTES, workers);
  }

  /** The same for a block that is sampled and stays uncompressed. */
  @Benchmark
  public List<byte[]> encodeRandom() throws IOException {
    return newSealer().seal(random, 0, BLOCK_BYTES, workers);
  }

  /** Checks, decrypts and decompresses a block. */
  @Benchmark
  public void decodeLogs() throws IOException {
    parseHeader().decode(0, ByteBuffer.wrap(packed), target, 0);
  }

  private ValueSealer newSealer() throws IOException {
    return new ValueSealer(new Slot(small, 10 << 20, BLOCK_BYTES, 64 << 20, 0, BLOCK_BYTES), true);
  }

  private static Cell cell(byte[] value) {
    byte[] name = ScratchTable.family();
    return new KeyValue(name, name, name, value);
  }
}
