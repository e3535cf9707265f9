// For a damaged JPEG: finds what each restart interval holds, and covers up what is lost.
#pragma once

#include "cuda/decode/scan.hpp"
#include "cuda/portable/interval_reading.hpp"

namespace gpujpeg::cuda {

/// Reads every whole block of a scan that has been indexed with its `whole_blocks`.
struct InspectTask {
  ScanTask scan;
  uint32_t block_count;       ///< Up to the end of the last interval that the data has.
  IntervalReading* readings;  ///< For each interval, starting out as zeros.
};

/// Copies parts of one picture into another of the same size and format.
struct CoverTask {
  struct Plane {
    uint8_t* to;
    const uint8_t* from;
    std::size_t to_stride_bytes;
    std::size_t from_stride_bytes;
    Subsampling unit;  ///< The pixels that share their bytes.
    int unit_bytes;
  };

  /// The work of one tile, in pixels. It starts on a whole unit.
  struct alignas(16) Strip {
    static constexpr int most_rows = 16;

    int x;
    int y;
    int width;
    int height;
  };

  Plane planes[3];
  int plane_count;
  const Strip* strips;
  uint32_t strip_count;
};

void preload_conceal_kernels();
void launch_inspect(const Tasks<InspectTask>& tasks, Stream stream);
void launch_cover(const CoverTask& task, Stream stream);

}  // namespace gpujpeg::cuda
