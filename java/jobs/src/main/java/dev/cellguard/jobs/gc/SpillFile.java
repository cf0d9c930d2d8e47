package dev.cellguard.jobs.gc;

import dev.cellguard.internal.maintenance.ObjectId;
import dev.cellguard.internal.maintenance.ObjectRoot;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.function.ObjLongConsumer;
import java.util.stream.Stream;

/**
 * One cluster's object ids with a number each, kept in a temporary file and read back a shard at a
 * time.
 */
final class SpillFile implements Closeable {
  private static final int ENTRY_BYTES = 3 * Long.BYTES;
  private static final int PAGE_BYTES = 512 * ENTRY_BYTES;

  private final FileChannel file =
      FileChannel.open(
          Files.createTempFile("cellguard-gc-", null),
          StandardOpenOption.READ,
          StandardOpenOption.WRITE,
          StandardOpenOption.DELETE_ON_CLOSE);
  private final List<Shard> shards = Stream.generate(Shard::new).limit(ObjectRoot.SHARDS).toList();

  private final UUID owner;

  SpillFile(UUID owner) throws IOException {
    this.owner = owner;
  }

  synchronized void add(ObjectId id, long number) throws IOException {
    Shard shard = shards.get(id.shard());
    ByteBuffer page = shard.openPage.putLong(id.high()).putLong(id.low()).putLong(number);
    if (!page.hasRemaining()) {
      shard.pageOffsets.add(file.position());
      page.flip();
      while (page.hasRemaining()) {
        file.write(page);
      }
      page.clear();
    }
  }

  synchronized void forEach(int shardIndex, ObjLongConsumer<ObjectId> entries) throws IOException {
    Shard shard = shards.get(shardIndex);
    ByteBuffer page = ByteBuffer.allocate(PAGE_BYTES);
    for (long offset : shard.pageOffsets) {
      page.clear();
      while (page.hasRemaining()) {
        if (file.read(page, offset + page.position()) < 0) {
          throw new IOException("gc's temporary file has been cut short");
        }
      }
      replay(page.flip(), entries);
    }
    replay(shard.openPage.duplicate().flip(), entries);
  }

  @Override
  public void close() throws IOException {
    file.close();
  }

  private void replay(ByteBuffer page, ObjLongConsumer<ObjectId> entries) {
    while (page.hasRemaining()) {
      entries.accept(new ObjectId(owner, page.getLong(), page.getLong()), page.getLong());
    }
  }

  private static final class Shard {
    final List<Long> pageOffsets = new ArrayList<>();
    final ByteBuffer openPage = ByteBuffer.allocate(PAGE_BYTES);
  }
}
