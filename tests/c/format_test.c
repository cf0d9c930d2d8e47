// Tests the C interface. It takes the directories of the golden vectors.
// Buffers have their exact size, so that Valgrind sees any access beyond one.
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cellguard.h"

#define TEXT(string) ((cellguard_bytes){(const uint8_t *)(string), sizeof(string) - 1})

// The server counts 24 bytes besides the row "r", the family "f", the qualifier and the value.
enum { LIMIT = 4096, KEY = 24 + 2, LARGEST_PLAIN = LIMIT - KEY - 1 };

static const cellguard_bytes NONE = {NULL, 0};
static const char *directory;
static cellguard_error error;

static void release(cellguard_bytes bytes) { free((void *)bytes.data); }

static bool equal(cellguard_bytes a, cellguard_bytes b) {
  return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}

static FILE *open_vector(const char *name, const char *suffix) {
  char path[4096];
  snprintf(path, sizeof path, "%s/%s.%s", directory, name, suffix);
  return fopen(path, "rb");
}

// Returns no bytes if there is no such file.
static cellguard_bytes load(const char *name, const char *suffix) {
  FILE *file = open_vector(name, suffix);
  if (!file) return NONE;
  fseek(file, 0, SEEK_END);
  size_t size = (size_t)ftell(file);
  rewind(file);
  uint8_t *data = malloc(size);
  assert(fread(data, 1, size, file) == size);
  fclose(file);
  return (cellguard_bytes){data, size};
}

// Names the outcome as the index does. A value that decodes must be the expected one.
static const char *outcome(cellguard_bytes cell, cellguard_bytes outside, cellguard_bytes expected) {
  static const char *const placements[] = {"plain", "inline", "chunks", "", "external"};
  cellguard_info info;
  cellguard_status status = cellguard_inspect(cell, &info, &error);
  if (status == CELLGUARD_OK) {
    uint8_t *value = malloc(info.value_bytes);
    status = cellguard_decode(cell, outside, value, info.value_bytes, &error);
    if (status == CELLGUARD_OK) {
      assert(equal((cellguard_bytes){value, info.value_bytes}, expected));
      assert(info.outside_bytes == outside.size);
    }
    free(value);
  }
  assert((status == CELLGUARD_OK) == (error.message[0] == 0));
  if (status == CELLGUARD_OK) return placements[info.placement];
  assert(status == CELLGUARD_DAMAGED || status == CELLGUARD_REFUSED);
  return status == CELLGUARD_DAMAGED ? "damaged" : "refused";
}

static void every_vector_has_its_listed_outcome(void) {
  FILE *index = open_vector("index", "tsv");
  char name[64], listed[64];
  int count = 0;
  assert(index && fscanf(index, "%63s %63s", name, listed) == 2);
  for (; fscanf(index, "%63s %63s", name, listed) == 2; count++) {
    cellguard_bytes cell = load(name, "cell"), outside = load(name, "blocks");
    cellguard_bytes value = load(name, "value");
    fprintf(stderr, "%s\n", name);
    assert(cell.size > 0 && strcmp(outcome(cell, outside, value), listed) == 0);
    release(cell), release(outside), release(value);
  }
  fclose(index);
  printf("%d vectors\n", count);
}

static void missing_or_changed_chunks_are_damage(void) {
  cellguard_bytes cell = load("chunks-raw", "cell"), chunks = load("chunks-raw", "blocks");
  assert(strcmp(outcome(cell, NONE, NONE), "damaged") == 0);
  assert(strcmp(outcome(cell, (cellguard_bytes){chunks.data, chunks.size - 1}, NONE), "damaged") == 0);
  ((uint8_t *)chunks.data)[chunks.size / 2] ^= 1;
  assert(strcmp(outcome(cell, chunks, NONE), "damaged") == 0);
  release(cell), release(chunks);
}

static cellguard_status encode(cellguard_bytes qualifier, cellguard_bytes value, bool compress,
                               cellguard_encoded **cells) {
  cellguard_options options = cellguard_options_default();
  options.cell_limit_bytes = LIMIT;
  options.in_row_max_bytes = 10 * LIMIT;
  options.compress = compress;
  return cellguard_encode(&options, TEXT("r"), TEXT("f"), qualifier, value, cells, &error);
}

static cellguard_bytes sample(size_t size) {
  uint8_t *data = malloc(size);
  for (size_t i = 0; i < size; i++) data[i] = (uint8_t)(i % 251);
  return (cellguard_bytes){data, size};
}

static void round_trip(size_t size, bool compress, const char *placement) {
  cellguard_bytes value = sample(size);
  cellguard_encoded *cells;
  cellguard_info info;
  assert(encode(TEXT("q"), value, compress, &cells) == CELLGUARD_OK);
  cellguard_bytes cell = cellguard_encoded_value(cells, 0);
  assert(cellguard_inspect(cell, &info, NULL) == CELLGUARD_OK);

  uint8_t *chunks = malloc(info.outside_bytes);
  size_t filled = 0, count = cellguard_encoded_count(cells);
  for (size_t i = 0; i < count; i++) {
    cellguard_bytes name = cellguard_encoded_qualifier(cells, i);
    cellguard_bytes stored = cellguard_encoded_value(cells, i);
    assert(KEY + name.size + stored.size <= LIMIT);
    assert(cellguard_is_reserved(name) == (i > 0));
    if (i == 0) {
      assert(equal(name, TEXT("q")));
      continue;
    }
    if (i == count - 1) {
      assert(i == info.block_count + 1);  // The label follows the chunks.
      continue;
    }
    cellguard_qualifier wanted;
    assert(cellguard_chunk_qualifier(&info, (uint32_t)i - 1, &wanted, NULL) == CELLGUARD_OK);
    assert(equal(name, (cellguard_bytes){wanted.bytes, sizeof wanted.bytes}));
    memcpy(chunks + filled, stored.data, stored.size);
    filled += stored.size;
  }
  assert(cellguard_encoded_value(cells, count).data == NULL);
  assert(strcmp(outcome(cell, (cellguard_bytes){chunks, filled}, value), placement) == 0);
  free(chunks), release(value), cellguard_encoded_free(cells);
}

static void each_encoding_has_its_own_id(void) {
  cellguard_bytes value = sample(2 * LIMIT);
  cellguard_encoded *first, *second;
  assert(encode(TEXT("q"), value, false, &first) == CELLGUARD_OK);
  assert(encode(TEXT("q"), value, false, &second) == CELLGUARD_OK);
  assert(!equal(cellguard_encoded_qualifier(first, 1), cellguard_encoded_qualifier(second, 1)));
  release(value), cellguard_encoded_free(first), cellguard_encoded_free(second);
}

static void refused(cellguard_bytes qualifier, cellguard_bytes value, const char *reason) {
  cellguard_encoded *cells;
  assert(encode(qualifier, value, false, &cells) == CELLGUARD_REFUSED);
  assert(cells == NULL && strstr(error.message, reason));
}

static void what_must_not_be_stored_is_refused(void) {
  cellguard_bytes envelope = load("inline-zstd", "cell"), large = sample(10 * LIMIT + 1);
  uint8_t reserved[32];
  memset(reserved, 0xFF, sizeof reserved);
  refused(TEXT("q"), envelope, "itself an envelope");
  refused(TEXT("q"), large, "cellguard.inrow.max");
  refused((cellguard_bytes){reserved, sizeof reserved}, TEXT("v"), "reserved");
  refused((cellguard_bytes){large.data, LIMIT}, TEXT("v"), "shorten");
  release(envelope), release(large);
}

static void bad_arguments_are_reported(void) {
  cellguard_info info;
  cellguard_qualifier qualifier;
  cellguard_encoded *cells;
  cellguard_options zeroed = {0};
  uint8_t value[2];
  const cellguard_status bad = CELLGUARD_BAD_ARGUMENT;
  assert(cellguard_inspect((cellguard_bytes){NULL, 1}, &info, NULL) == bad);
  assert(cellguard_inspect(TEXT("abc"), NULL, NULL) == bad);
  assert(cellguard_decode(TEXT("abc"), NONE, NULL, 3, NULL) == bad);
  assert(cellguard_decode(TEXT("abc"), NONE, value, sizeof value, &error) == bad);
  assert(strstr(error.message, "has 3 bytes"));
  assert(cellguard_inspect(TEXT("abc"), &info, NULL) == CELLGUARD_OK);
  assert(cellguard_chunk_qualifier(&info, 0, &qualifier, NULL) == bad);
  assert(cellguard_chunk_qualifier(NULL, 0, &qualifier, NULL) == bad);
  assert(cellguard_encode(NULL, NONE, NONE, NONE, NONE, NULL, NULL) == bad);
  assert(cellguard_encode(&zeroed, NONE, NONE, NONE, NONE, &cells, NULL) == bad);
  assert(cellguard_encoded_count(NULL) == 0);
  cellguard_encoded_free(NULL);
}

int main(int count, char **arguments) {
  assert(count > 1);
  printf("Cellguard %s\n", cellguard_version());
  for (int i = 1; i < count; i++) {
    directory = arguments[i];
    every_vector_has_its_listed_outcome();
    missing_or_changed_chunks_are_damage();
  }
  round_trip(0, true, "plain");
  round_trip(LARGEST_PLAIN, true, "plain");
  round_trip(LARGEST_PLAIN + 1, true, "inline");
  round_trip(LARGEST_PLAIN + 1, false, "chunks");
  round_trip(10 * LIMIT, false, "chunks");
  round_trip(30 * LIMIT, true, "chunks");
  each_encoding_has_its_own_id();
  what_must_not_be_stored_is_refused();
  bad_arguments_are_reported();
  return 0;
}
