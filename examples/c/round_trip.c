// Encodes 12 MiB as the cells of one row, and reads the value back as a Thrift client would.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cellguard.h"

static cellguard_error error;

static void check(cellguard_status status) {
  if (status != CELLGUARD_OK) {
    fprintf(stderr, "%s\n", error.message);
    exit(1);
  }
}

static cellguard_bytes text(const char *string) {
  return (cellguard_bytes){(const uint8_t *)string, strlen(string)};
}

// Stands in for a Get of one column.
static cellguard_bytes get(const cellguard_encoded *row, cellguard_bytes qualifier) {
  for (size_t i = 0; i < cellguard_encoded_count(row); i++) {
    cellguard_bytes name = cellguard_encoded_qualifier(row, i);
    if (name.size == qualifier.size && memcmp(name.data, qualifier.data, name.size) == 0) {
      return cellguard_encoded_value(row, i);
    }
  }
  return text("");
}

// Returns the value of a column, plain or not, for the caller to free.
static uint8_t *read_value(const cellguard_encoded *row, cellguard_bytes qualifier, size_t *size) {
  cellguard_bytes cell = get(row, qualifier);
  cellguard_info info;
  check(cellguard_inspect(cell, &info, &error));

  uint8_t *chunks = malloc(info.outside_bytes + 1);
  uint8_t *value = malloc(info.value_bytes + 1);
  if (!chunks || !value) exit(1);
  size_t filled = 0;
  for (uint32_t i = 0; info.placement == CELLGUARD_CHUNKS && i < info.block_count; i++) {
    cellguard_qualifier name;
    check(cellguard_chunk_qualifier(&info, i, &name, &error));
    cellguard_bytes chunk = get(row, (cellguard_bytes){name.bytes, sizeof name.bytes});
    if (chunk.size > info.outside_bytes - filled) break;  // Decoding reports the damage.
    memcpy(chunks + filled, chunk.data, chunk.size);
    filled += chunk.size;
  }
  *size = info.value_bytes;
  check(cellguard_decode(cell, (cellguard_bytes){chunks, filled}, value, *size, &error));
  free(chunks);
  return value;
}

int main(void) {
  static uint8_t photo[12 << 20];
  for (size_t i = 0; i < sizeof photo; i++) photo[i] = (uint8_t)rand();

  cellguard_encoded *row;
  check(cellguard_encode(NULL, text("row"), text("f"), text("photo"),
                         (cellguard_bytes){photo, sizeof photo}, &row, &error));
  printf("%zu bytes in %zu cells\n", sizeof photo, cellguard_encoded_count(row));

  size_t size;
  uint8_t *value = read_value(row, text("photo"), &size);
  int same = size == sizeof photo && memcmp(value, photo, size) == 0;
  printf("%zu bytes read back, %s\n", size, same ? "identical" : "different");
  free(value);
  cellguard_encoded_free(row);
  return !same;
}
