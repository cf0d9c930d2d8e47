package dev.cellguard.internal.retry;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cellguard.internal.backend.RegionLookupException;
import dev.cellguard.internal.codec.NativeLibrary;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.ConnectException;
import java.net.NoRouteToHostException;
import java.net.SocketException;
import java.util.concurrent.CompletionException;
import java.util.concurrent.RejectedExecutionException;
import java.util.stream.Stream;
import org.apache.hadoop.hbase.DoNotRetryIOException;
import org.apache.hadoop.hbase.HBaseIOException;
import org.apache.hadoop.hbase.MultiActionResultTooLarge;
import org.apache.hadoop.hbase.NotServingRegionException;
import org.apache.hadoop.hbase.RegionTooBusyException;
import org.apache.hadoop.hbase.TableNotFoundException;
import org.apache.hadoop.hbase.client.RetriesExhaustedException;
import org.apache.hadoop.hbase.ipc.CallTimeoutException;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** The failures that the stock client delivers, in the wrappers that it puts round them. */
class FaultTest {
  private static final String HOST =
      "\n\tat org.apache.hadoop.hbase.regionserver.RegionCoprocessorHost.";

  @BeforeAll
  static void load() throws IOException {
    NativeLibrary.load();
  }

  private static Throwable afterOneAttempt(Throwable cause) {
    return new CompletionException(
        new RetriesExhaustedException("Failed after attempts=1").initCause(cause));
  }

  static Stream<Arguments> failures() {
    NoRouteToHostException unroutable = new NoRouteToHostException("No route to host");
    return Stream.of(
        Arguments.of(new NotServingRegionException("closed"), Fault.ABSENT),
        Arguments.of(new ConnectException("refused"), Fault.ABSENT),
        Arguments.of(unroutable, Fault.ABSENT),
        Arguments.of(new HBaseIOException("failed on local exception", unroutable), Fault.ABSENT),
        Arguments.of(RegionLookupException.of(new CallTimeoutException("meta")), Fault.ABSENT),
        Arguments.of(RegionLookupException.of(new TableNotFoundException("t")), Fault.REJECTED),
        Arguments.of(new RegionTooBusyException("full" + HOST + "prePut("), Fault.OVERLOADED),
        Arguments.of(new RegionTooBusyException("full" + HOST + "postPut("), Fault.LOST),
        Arguments.of(new NotServingRegionException(HOST + "postCheckAndMutate("), Fault.LOST),
        Arguments.of(new ConnectException("refused" + HOST + "prePut("), Fault.LOST),
        Arguments.of(new RejectedExecutionException("full"), Fault.OVERLOADED),
        Arguments.of(new MultiActionResultTooLarge("full"), Fault.DEFERRED),
        Arguments.of(
            new HBaseIOException("failed on local exception", new SocketException("reset")),
            Fault.LOST),
        Arguments.of(new CallTimeoutException("late"), Fault.LOST),
        Arguments.of(new DoNotRetryIOException("no" + HOST + "postPut("), Fault.REJECTED),
        Arguments.of(new InterruptedIOException(), Fault.REJECTED),
        Arguments.of(new IllegalArgumentException(), Fault.REJECTED));
  }

  @ParameterizedTest
  @MethodSource("failures")
  void aFailureMeansTheSameWithAndWithoutWrappers(Throwable failure, Fault meaning) {
    assertThat(Fault.of(failure)).isEqualTo(meaning);
    assertThat(Fault.of(afterOneAttempt(failure))).isEqualTo(meaning);
  }
}
