/* Reads and writes Cellguard's stored format. See docs/c-abi.md.
 * Generated from rust/ffi by `./dev header`; do not edit. */

#ifndef CELLGUARD_H
#define CELLGUARD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// How a call ended. The numbers never change.
typedef enum cellguard_status {
  CELLGUARD_OK = 0,
  // Nothing is damaged, but the request cannot be served. The message names the remedy.
  CELLGUARD_REFUSED = 1,
  // The stored bytes are not the ones that were written.
  CELLGUARD_DAMAGED = 2,
  // A pointer is NULL, or a buffer too small.
  CELLGUARD_BAD_ARGUMENT = 3,
  // A fault in the library or the system.
  CELLGUARD_INTERNAL = 4,
} cellguard_status;

// Where a value's bytes are.
typedef enum cellguard_placement {
  // The cell is the value.
  CELLGUARD_PLAIN = 0,
  // In the cell, coded.
  CELLGUARD_INLINE = 1,
  // In `block_count` other cells of the same row and family.
  CELLGUARD_CHUNKS = 2,
  // In one object under the external root.
  CELLGUARD_EXTERNAL = 4,
} cellguard_placement;

// The cells that hold one value. It keeps no pointer to its input, and any thread may read it.
typedef struct cellguard_encoded cellguard_encoded;

// `size` readable bytes at `data`, which may be NULL if there are none.
typedef struct cellguard_bytes {
  const uint8_t *data;
  size_t size;
} cellguard_bytes;

// What a cell says of its value. For a plain cell, all but `value_bytes` is zero.
typedef struct cellguard_info {
  enum cellguard_placement placement;
  uint32_t block_count;
  // The length of the decoded value. Check it against your own limit before you allocate.
  uint64_t value_bytes;
  // The length of the chunks together, or of the object.
  uint64_t outside_bytes;
  uint8_t write_id[16];
  // The cluster that wrote an external object.
  uint8_t owner[16];
} cellguard_info;

// Receives the reason for a failure. Any function takes NULL in its place.
typedef struct cellguard_error {
  // Text that ends in a zero byte, and is empty after success. It holds no part of a value.
  char message[256];
} cellguard_error;

// The qualifier of a chunk.
typedef struct cellguard_qualifier {
  uint8_t bytes[52];
} cellguard_qualifier;

// How values are encoded. Start from `cellguard_options_default()`.
typedef struct cellguard_options {
  // The lower of `hbase.client.keyvalue.maxsize` and `hbase.server.keyvalue.maxsize`; 0 is none.
  uint64_t cell_limit_bytes;
  // As `cellguard.chunk.size`.
  uint64_t chunk_bytes;
  // As `cellguard.inrow.max`.
  uint64_t in_row_max_bytes;
  // Whether blocks are compressed where that pays.
  bool compress;
} cellguard_options;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Returns the library's version, such as "0.1.0". Do not free it.
const char *cellguard_version(void);

// Describes any cell of a user's column. It checks an envelope's header, but none of its blocks.
enum cellguard_status cellguard_inspect(struct cellguard_bytes cell,
                                        struct cellguard_info *info,
                                        struct cellguard_error *error);

// Checks the value of any cell, and writes its `value_bytes` bytes to `value`.
//
// `outside` is the chunks' values joined in order, or the object; other placements ignore it.
// `value` has room for `capacity` bytes and overlaps neither input. Do not use it after a failure.
enum cellguard_status cellguard_decode(struct cellguard_bytes cell,
                                       struct cellguard_bytes outside,
                                       uint8_t *value,
                                       size_t capacity,
                                       struct cellguard_error *error);

// Gives the qualifier of chunk `index` of an inspected cell whose placement is chunks.
enum cellguard_status cellguard_chunk_qualifier(const struct cellguard_info *info,
                                                uint32_t index,
                                                struct cellguard_qualifier *qualifier,
                                                struct cellguard_error *error);

// Tells whether a qualifier is Cellguard's own. A reader hides such cells from its users.
bool cellguard_is_reserved(struct cellguard_bytes qualifier);

// Returns the defaults of HBase and of the Java library.
struct cellguard_options cellguard_options_default(void);

// Turns any value into cells that HBase accepts. One that fits becomes one cell, unchanged.
//
// Send all the cells in one Put, and encode afresh for each attempt. `options` may be NULL for
// the defaults. `*encoded` is NULL after a failure, and else yours to free.
enum cellguard_status cellguard_encode(const struct cellguard_options *options,
                                       struct cellguard_bytes row,
                                       struct cellguard_bytes family,
                                       struct cellguard_bytes qualifier,
                                       struct cellguard_bytes value,
                                       struct cellguard_encoded **encoded,
                                       struct cellguard_error *error);

// Returns the number of cells. The first is the user's column. Any others are its chunks in order,
// and last a small label.
size_t cellguard_encoded_count(const struct cellguard_encoded *encoded);

// Returns the qualifier of a cell, or no bytes if there is no such cell. `encoded` owns them.
struct cellguard_bytes cellguard_encoded_qualifier(const struct cellguard_encoded *encoded,
                                                   size_t index);

// Returns the value of a cell, or no bytes if there is no such cell. `encoded` owns them.
struct cellguard_bytes cellguard_encoded_value(const struct cellguard_encoded *encoded,
                                               size_t index);

// Frees the cells. NULL is allowed.
void cellguard_encoded_free(struct cellguard_encoded *encoded);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* CELLGUARD_H */
