// Component planes in the form that libjpeg's raw-data calls take.
#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <vector>

#include "codec/plan/view.hpp"

namespace gpujpeg::cpu {

/// The coordinates count blocks.
inline cuda::BlockSamples block_at(const cuda::SamplePlane& plane, int x, int y) {
  cuda::BlockSamples samples;
  for (int at = y * cuda::block_side; auto& row : samples)
    std::memcpy(&row, plane.row(at++) + x * cuda::block_side, sizeof row);
  return samples;
}

class Planes {
 public:
  /// Makes room for `mcu_rows` rows of whole MCUs.
  void resize(const syntax::Frame& frame, int mcu_rows) {
    count_ = frame.components.size();
    for (int index = 0; index < count_; ++index)
      resize(frame, mcu_rows, index, cuda::block_side, frame.samples(index));
  }

  /// The same for a scaled picture, as its inverse DCTs give it.
  void resize(const syntax::Frame& frame, int mcu_rows, const detail::ViewPlan& view) {
    count_ = frame.components.size();
    for (int index = 0; index < count_; ++index)
      resize(frame, mcu_rows, index, view.components[index].scale.dct_side, view.samples(index));
  }

  /// For a component that the view has halved.
  void halve(int component) const {
    const cuda::SamplePlane& plane = planes_[component];
    for (int y = 0; y < plane.height; ++y) {
      const std::uint8_t* const upper = plane.row(2 * y);
      const std::uint8_t* const lower = plane.row(2 * y + 1);
      std::uint8_t* const out = plane.row(y);
      for (int x = 0; x < plane.width; ++x)
        out[x] =
            cuda::mean_of_four(upper[2 * x] + upper[2 * x + 1] + lower[2 * x] + lower[2 * x + 1]);
    }
  }

  const cuda::SamplePlane& operator[](int component) const { return planes_[component]; }

  /// Row pointers for one row of MCUs, good until the next call.
  std::uint8_t*** mcu_row(int mcu_y) {
    for (int index = 0; index < count_; ++index) {
      int y = mcu_y * static_cast<int>(rows_[index].size());
      for (auto& row : rows_[index]) row = planes_[index].row(y++);
      components_[index] = rows_[index].data();
    }
    return components_.data();
  }

 private:
  void resize(const syntax::Frame& frame, int mcu_rows, int index, int block_side,
              syntax::Size size) {
    const syntax::Size factors = frame.components[index].factors;
    const std::size_t stride = frame.mcus().width * factors.width * block_side;
    rows_[index].resize(factors.height * block_side);
    samples_[index].resize(stride * rows_[index].size() * mcu_rows);
    planes_[index] = {samples_[index].data(), stride, size.width, size.height};
  }

  int count_ = 0;
  std::array<std::vector<std::uint8_t>, 4> samples_;
  std::array<cuda::SamplePlane, 4> planes_{};
  std::array<std::vector<std::uint8_t*>, 4> rows_;
  std::array<std::uint8_t**, 4> components_{};
};

}  // namespace gpujpeg::cpu
