// The first decoding kernel: keeps a scan's data bytes and turns its markers into positions.
#pragma once

#include "cuda/decode/scan.hpp"
#include "cuda/tile/copy.cuh"
#include "cuda/tile/look_back.cuh"
#include "cuda/tuning.hpp"

namespace gpujpeg::cuda::decode {

/// What some stuffed bytes hold, up to the first marker that is not a restart.
struct Contents {
  uint32_t data_bytes;
  uint32_t restarts : 31;
  uint32_t ended : 1;

  GPUJPEG_DEVICE Contents operator+(const Contents& later) const {
    if (ended != 0) return *this;
    Contents sum = later;
    sum.data_bytes += data_bytes;
    sum.restarts += restarts;
    return sum;
  }
};

/// One thread's 16 bytes. Each mask has a bit for each byte.
struct Run {
  Chunk bytes;
  uint32_t data = 0;
  uint32_t restarts = 0;  ///< The second byte of each restart marker.
  bool ends_scan = false;

  GPUJPEG_DEVICE Run(const ScanTask& task, uint32_t offset) : bytes{} {
    if (offset > task.stuffed_bytes) return;
    const uint8_t* at = task.stuffed + offset;
    bytes = Chunk::load(at);
    uint32_t ff = 0;
    uint32_t zero = at[sizeof bytes] == 0 ? 1 << sizeof bytes : 0;
#pragma unroll
    for (int word = 0; word < Chunk::word_count; ++word) {
      ff |= ff_bytes(bytes.words[word]) << 4 * word;
      zero |= ff_bytes(~bytes.words[word]) << 4 * word;
    }
    const uint32_t after_ff = ff << 1 | (offset > 0 && at[-1] == 0xFF ? 1 : 0);
    const uint32_t left = task.stuffed_bytes - offset;
    const uint32_t present = low_mask(std::min<uint32_t>(left, sizeof bytes + 1));
    ends_scan = left < sizeof bytes;

    data = ((~ff & ~after_ff & present) | (ff & (zero & present) >> 1)) & 0xFFFF;
    for (uint32_t markers = after_ff & ~ff & ~zero & present & 0xFFFF; markers != 0;
         markers &= markers - 1) {
      const int index = trailing_zeros(markers);
      if ((at[index] & 0xF8) != 0xD0) {
        data &= low_mask(index);
        ends_scan = true;
        break;
      }
      restarts |= 1 << index;
    }
  }

  GPUJPEG_DEVICE Contents contents() const {
    Contents counted{static_cast<uint32_t>(count_ones(data)), 0, ends_scan};
    counted.restarts = count_ones(restarts);
    return counted;
  }
};

struct Unstuff {
  static constexpr int max_threads = tuning::unstuff_threads;
  static constexpr int min_tiles_per_sm = 1;
  static constexpr uint32_t tile_bytes = max_threads * sizeof(Chunk);
  using Params = ScanTask;

  struct Shared {
    ByteStage<tile_bytes> stage;
    TileScan<Contents, max_threads> scan;
    Contents before_tile;
  };

  /// The position just past the data has a thread too, which ends a scan that has no EOI.
  static constexpr uint32_t tiles(const ScanTask& task) {
    return task.stuffed_bytes / tile_bytes + 1;
  }

  GPUJPEG_DEVICE static void run(const ScanTask& task, Shared& shared) {
    const uint32_t offset = tile_index() * tile_bytes + thread_index() * sizeof(Chunk);
    const Run run(task, offset);
    clear_boundaries(task);

    const auto [in_tile, total] = shared.scan.scan(run.contents());
    if (warp_index() == 0) {
      const auto before = chain_tiles<Contents>(task.mailboxes, {total, false});
      if (lane_index() == 0) shared.before_tile = before;
    }
    sync_tile();
    if (shared.before_tile.ended != 0) return;

    uint8_t* const out = reinterpret_cast<uint8_t*>(task.words) + shared.before_tile.data_bytes;
    if (in_tile.ended == 0) {
      stage_data(run, shared.stage.bytes_for(out) + in_tile.data_bytes);
      const Contents before = shared.before_tile + in_tile;
      note_piece_start(task, run, before);
      note_interval_ends(task, run, task.stuffed + offset, before);
    }
    sync_tile();
    shared.stage.flush(out, total.data_bytes);
  }

 private:
  // For the survey. Doing it here saves a launch.
  GPUJPEG_DEVICE static void clear_boundaries(const ScanTask& task) {
    const uint32_t each = divide_rounding_up(task.piece_capacity(), tile_count());
    const uint32_t first = std::min(tile_index() * each, task.piece_capacity());
    const uint32_t count = std::min(each, task.piece_capacity() - first);
    clear_bytes(task.boundaries + first, count * sizeof(Boundary));
  }

  GPUJPEG_DEVICE static void stage_data(const Run& run, uint8_t* to) {
#pragma unroll
    for (int at = 0; at < int{sizeof(Chunk)}; ++at) {
      if ((run.data >> at & 1) != 0) *to++ = run.bytes[at];
    }
  }

  // Pieces are longer than runs, so at most one starts here.
  GPUJPEG_DEVICE static void note_piece_start(const ScanTask& task, const Run& run,
                                              const Contents& before) {
    const uint32_t first_bit = 8 * before.data_bytes;
    const uint32_t piece = first_bit == 0 ? 1 : (first_bit - 1) / task.piece_bits + 1;
    const uint64_t byte = (uint64_t{piece} * task.piece_bits - first_bit) / 8;
    if (byte >= static_cast<uint32_t>(count_ones(run.data))) return;
    uint32_t interval = before.restarts;
    for (uint32_t left = run.restarts; left != 0; left &= left - 1) {
      if (data_before(run, trailing_zeros(left)) <= byte) ++interval;
    }
    task.piece_intervals[piece] = interval;
  }

  GPUJPEG_DEVICE static void note_interval_ends(const ScanTask& task, const Run& run,
                                                const uint8_t* source, const Contents& before) {
    uint32_t interval = before.restarts;
    for (uint32_t left = run.restarts; left != 0; left &= left - 1, ++interval) {
      const int index = trailing_zeros(left);
      end_interval(task, interval, before.data_bytes + data_before(run, index), false);
      if (interval + 1 < task.interval_count() && source[index] % 8U != interval % 8) {
        task.report->marker_out_of_order = 1;
      }
    }
    if (run.ends_scan) end_interval(task, interval, before.data_bytes + count_ones(run.data), true);
  }

  // The scan ends at its first other marker or after its last interval, whichever comes first.
  GPUJPEG_DEVICE static void end_interval(const ScanTask& task, uint32_t interval, uint32_t byte,
                                          bool ends_scan) {
    const uint32_t last = task.interval_count() - 1;
    if (interval > last) return;
    task.interval_ends[interval] = 8 * byte;
    if (interval < last && !ends_scan) return;
    task.interval_ends[interval + 1] = UINT32_MAX;
    task.extent->bits = 8 * byte;
    if (interval < last) task.report->scan_ends_early = 1;
  }

  GPUJPEG_DEVICE static uint32_t data_before(const Run& run, int index) {
    return count_ones(run.data & low_mask(index));
  }
};

}  // namespace gpujpeg::cuda::decode
