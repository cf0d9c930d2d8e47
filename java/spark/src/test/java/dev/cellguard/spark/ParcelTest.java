package dev.cellguard.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cellguard.errors.RefusedException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.RetriesExhaustedWithDetailsException;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("unit")
class ParcelTest {
  @Test
  void findingsArriveBeforeTheFailureThatEndedThem() {
    List<Integer> sent = IntStream.range(0, 1000).boxed().toList();
    byte[] parcel =
        Parcel.<Integer>pack(
            findings -> {
              for (Integer finding : sent) {
                findings.accept(finding);
              }
              throw new RefusedException("no");
            });
    List<Integer> received = new ArrayList<>();

    assertThatThrownBy(() -> Parcel.<Integer>unpack(parcel, received::add))
        .isInstanceOf(RefusedException.class)
        .hasMessage("no");
    assertThat(received).isEqualTo(sent);
  }

  @Test
  void aFailureThatCannotBeSerialisedKeepsItsMessage() {
    byte[] parcel =
        Parcel.<Integer>pack(
            findings -> {
              throw new RetriesExhaustedWithDetailsException(
                  List.of(new IOException("disk")), List.of(new Put(new byte[1])), List.of("host"));
            });

    assertThatThrownBy(() -> Parcel.unpack(parcel, finding -> {}))
        .isInstanceOf(IOException.class)
        .hasMessageContaining("Failed 1 action");
  }
}
