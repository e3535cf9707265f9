// One frame to encode: the caller's settings, checked and turned into JPEG's own terms.
#pragma once

#include <optional>

#include "codec/syntax/metadata.hpp"
#include "cuda/portable/rate.hpp"
#include "gpujpeg/encoder.hpp"

namespace gpujpeg::detail {

inline constexpr int alpha_component = 3;

struct EncodeOutput {
  Buffer jpeg;
  cuda::RateChoice choice;  ///< Only for a job with a goal.
};

struct EncodeJob {
  Image image;
  cuda::ColorTransform color;  ///< From the image's samples to the JPEG's.
  syntax::Metadata metadata;
  syntax::Frame frame;
  syntax::UpToFour<syntax::Scan> scans;  ///< With standard tables. Alpha is always by itself.
  bool optimize_huffman;
  const cuda::Ladder* ladder;
  cuda::Rung rung;  ///< That of the frame's tables.

  /// If there is one, the backend chooses another rung.
  std::optional<cuda::RateGoal> goal{};

  /// A batch keeps all of its JPEGs, so they must be in ordinary memory of their own size.
  bool is_in_batch = false;

  Result<EncodeOutput> outcome = EncodeOutput{};  ///< The backend sets it.

  /// The frame as its headers give it at that rung.
  syntax::Frame frame_at(cuda::Rung other) const;

  /// The scan that would hold all components. Rate control counts bits in its order.
  syntax::Scan interleaved_scan() const;
};

/// Fills in a job, which is too large to return. Fails with invalid_argument. The image's
/// description must have been checked.
Status plan_encoding(const Image& image, Tuning tuning, const EncodeSettings& settings,
                     EncodeJob& job);

}  // namespace gpujpeg::detail
