// Device memory through which the tiles of one launch pass words to later tiles.
#pragma once

#include <cstdint>

namespace gpujpeg::cuda {

/// A cell holds a word and the epoch that wrote it. So one load tells whether the word has come,
/// with no fence, and nothing needs clearing between frames.
struct Mailboxes {
  static constexpr uint32_t last_epoch = 0x7FFFFFFF;

  uint64_t* cells;
  uint32_t epoch;  ///< From 1, and in no cell yet.

  constexpr Mailboxes after(uint64_t cell_count) const { return {cells + cell_count, epoch}; }
};

}  // namespace gpujpeg::cuda
