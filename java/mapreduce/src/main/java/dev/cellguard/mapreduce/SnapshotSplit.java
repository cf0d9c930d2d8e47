package dev.cellguard.mapreduce;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.hbase.mapreduce.TableSnapshotInputFormat.TableSnapshotRegionSplit;
import org.apache.hadoop.hbase.util.Writables;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.mapreduce.InputSplit;

/** HBase's splits of a snapshot claim a length of zero, and Spark skips those without a word. */
final class SnapshotSplit extends TableSnapshotRegionSplit {
  static List<InputSplit> copiesOf(List<InputSplit> splits) throws IOException {
    List<InputSplit> copies = new ArrayList<>();
    for (InputSplit split : splits) {
      SnapshotSplit copy = new SnapshotSplit();
      Writables.copyWritable((Writable) split, copy);
      copies.add(copy);
    }
    return copies;
  }

  @Override
  public long getLength() throws IOException, InterruptedException {
    return Math.max(1, super.getLength());
  }
}
