package dev.cellguard.internal.stock;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.apache.hadoop.hbase.KeyValue;
import org.apache.hadoop.hbase.client.AdvancedScanResultConsumer.ScanController;
import org.apache.hadoop.hbase.client.AdvancedScanResultConsumer.ScanResumer;
import org.apache.hadoop.hbase.client.Cursor;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.shaded.protobuf.ProtobufUtil;
import org.apache.hadoop.hbase.util.Bytes;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class QueueingScannerTest {
  private static final int REPLY_BYTES = 1 << 20;
  private static final byte[] KEY = {'k'};

  private final Controller scan = new Controller();
  private final QueueingScanner scanner =
      new QueueingScanner(new Scan().setNeedCursorResult(true), REPLY_BYTES);

  private static final class Controller implements ScanController {
    boolean isPaused;
    boolean isEnded;

    @Override
    public ScanResumer suspend() {
      isPaused = true;
      return () -> isPaused = false;
    }

    @Override
    public void terminate() {
      isEnded = true;
    }

    @Override
    public Optional<Cursor> cursor() {
      return Optional.of(ProtobufUtil.toCursor(ProtobufUtil.toCursor(row(0, 1).rawCells()[0])));
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 10, 1000})
  void itRunsTwoFullRepliesAhead(int rows) throws IOException {
    Result[] first = reply(rows, REPLY_BYTES / rows);
    Result[] second = reply(rows, REPLY_BYTES / rows);

    scanner.onNext(first, scan);
    assertThat(scan.isPaused).isFalse();
    scanner.onNext(second, scan);

    assertThat(scanner.next(rows)).containsExactly(first);
    assertThat(scan.isPaused).isTrue();
    assertThat(scanner.next()).isSameAs(second[0]);
    assertThat(scan.isPaused).isFalse();
  }

  @Test
  void smallRepliesPileUpToTheSameBytes() {
    int replies = 0;
    for (; !scan.isPaused; replies++) {
      scanner.onNext(reply(1, REPLY_BYTES / 50), scan);
    }

    assertThat(replies).isBetween(95, 100);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 999})
  void oneHugeRowPausesTheScan(int place) {
    Result[] rows = reply(1000, 1);
    rows[place] = row(place, 2 * REPLY_BYTES);

    scanner.onNext(rows, scan);

    assertThat(scan.isPaused).isTrue();
  }

  @Test
  void theScanWaitsAtACursorUntilTheCallerAsksForMore() throws IOException {
    scanner.onNext(reply(2, 1), scan);
    scanner.onHeartbeat(scan);

    assertThat(scanner.next(3)).extracting(Result::isCursor).containsExactly(false, false, true);
    assertThat(scan.isPaused).isTrue();
    scanner.onComplete();
    assertThat(scanner.next()).isNull();
    assertThat(scan.isPaused).isFalse();
  }

  @Test
  void aFailureComesAfterTheRowsBeforeIt() throws IOException {
    IOException failure = new IOException("gone");
    scanner.onNext(reply(2, 1), scan);
    scanner.onError(failure);

    assertThat(scanner.next(2)).hasSize(2);
    assertThatThrownBy(scanner::next).isSameAs(failure);
  }

  @Test
  void closingEndsTheScanInTheMiddleOfAReply() throws IOException {
    scanner.onNext(reply(2, 1), scan);
    assertThat(scanner.next()).isNotNull();

    scanner.close();
    scanner.onNext(reply(2, 1), scan);

    assertThat(scanner.next()).isNull();
    assertThat(scan.isEnded).isTrue();
  }

  private static Result[] reply(int rows, int valueBytes) {
    Result[] reply = new Result[rows];
    Arrays.setAll(reply, index -> row(index, valueBytes));
    return reply;
  }

  private static Result row(int index, int valueBytes) {
    return Result.create(
        List.of(new KeyValue(Bytes.toBytes(index), KEY, KEY, new byte[valueBytes])));
  }
}
