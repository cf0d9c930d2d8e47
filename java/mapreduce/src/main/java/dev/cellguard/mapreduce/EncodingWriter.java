package dev.cellguard.mapreduce;

import dev.cellguard.ValueCodec;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellComparator;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.io.ImmutableBytesWritable;
import org.apache.hadoop.mapreduce.RecordWriter;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.jspecify.annotations.Nullable;

/** Encodes sorted cells. Chunks sort after all of a row's other columns, so they wait for those. */
final class EncodingWriter extends RecordWriter<ImmutableBytesWritable, Cell> {
  private final RecordWriter<ImmutableBytesWritable, Cell> files;
  private final ValueCodec codec;
  private final List<Cell> chunks = new ArrayList<>();

  EncodingWriter(RecordWriter<ImmutableBytesWritable, Cell> files, ValueCodec codec) {
    this.files = files;
    this.codec = codec;
  }

  /** Two nulls ask for new files, and an envelope's chunks must go into the same one as it did. */
  @Override
  public void write(@Nullable ImmutableBytesWritable row, @Nullable Cell cell)
      throws IOException, InterruptedException {
    if (cell == null || (!chunks.isEmpty() && !CellUtil.matchingRows(chunks.get(0), cell))) {
      writeChunks();
    }
    if (cell == null || CellUtil.isDelete(cell)) {
      files.write(row, cell);
      return;
    }
    Put encoded = codec.encode(new Put(CellUtil.cloneRow(cell), true).add(cell));
    for (Cell stored : encoded.getFamilyCellMap().firstEntry().getValue()) {
      if (ValueCodec.isChunk(stored)) {
        chunks.add(stored);
      } else {
        files.write(row, stored);
      }
    }
  }

  @Override
  public void close(TaskAttemptContext context) throws IOException, InterruptedException {
    try {
      writeChunks();
      files.close(context);
    } finally {
      codec.close();
    }
  }

  private void writeChunks() throws IOException, InterruptedException {
    chunks.sort(CellComparator.getInstance());
    for (Cell chunk : chunks) {
      files.write(new ImmutableBytesWritable(CellUtil.cloneRow(chunk)), chunk);
    }
    chunks.clear();
  }
}
