// What comes before a scan can be decoded: its bytes, and its Huffman tables.
#pragma once

#include "cuda/decode/tables.hpp"
#include "cuda/tile/tasks.hpp"

namespace gpujpeg::cuda {

/// Copies pinned bytes to the device. For a batch, that is one launch in place of a copy for each
/// JPEG, and it keeps the few tiles that wait for the bus apart from the many that work.
struct FetchTask {
  static constexpr std::size_t alignment = 16;

  const uint8_t* from;
  uint8_t* to;  ///< As far past a multiple of the alignment as `from` is.
  uint32_t bytes;
};

/// Expands Huffman tables from the form that a JPEG has them in.
struct TablesTask {
  struct Pair {
    HuffmanSpec dc;
    HuffmanSpec ac;

    bool operator==(const Pair&) const = default;
  };

  DecodeTables* tables;
  int blocks_per_mcu;
  uint32_t pairs_by_block;  ///< Two bits for each block of the MCU.
  int pair_count;
  Pair pairs[max_table_pairs];
};

void preload_input_kernels();
void launch_fetch(const Tasks<FetchTask>& tasks, Stream stream);
void launch_tables(const Tasks<TablesTask>& tasks, Stream stream);

}  // namespace gpujpeg::cuda
