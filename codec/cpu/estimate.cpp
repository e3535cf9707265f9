#include "codec/cpu/estimate.hpp"

#include <cstring>

#include "codec/cpu/sampler.hpp"

namespace gpujpeg::cpu {
namespace {

using cuda::block_side;

struct SampledBlock {
  cuda::CountedBlock<std::array<std::int16_t, cuda::block_size>> counted;
  int table;
  bool is_filler;
};

using SampledMcu = std::vector<SampledBlock>;

class Estimate {
 public:
  Estimate(const detail::EncodeJob& job, const cuda::RateGoal& goal)
      : frame_(job.frame),
        goal_(goal),
        scan_(job.interleaved_scan()),
        sampler_(job),
        quantizers_(goal.anchor_count) {
    strip_.resize(frame_, 1);
    for (int anchor = 0; anchor < goal.anchor_count; ++anchor) {
      for (int at = 0; at < 2 * cuda::block_size; ++at) {
        const auto [table, index] = std::div(at, cuda::block_size);
        quantizers_[anchor].of[table][index] = goal.quantizer(goal.anchors[anchor], table, index);
      }
    }
  }

  cuda::RateChoice choose() {
    std::array<SampledMcu, 2> pair;
    for (std::uint32_t first = 0; first < goal_.sample.size(); first += 2) {
      for (const int own : {0, 1}) transform(goal_.sample.frame_mcu(first + own), pair[own]);
      for (const int own : {0, 1})
        count(goal_.sample.frame_mcu(first + own), pair[own], pair[1 - own]);
    }
    return goal_.choose(bits_.data());
  }

 private:
  void transform(std::uint32_t mcu, SampledMcu& blocks) {
    const auto [mcu_y, mcu_x] = std::div(static_cast<int>(mcu), scan_.mcus.width);
    if (std::exchange(strip_y_, mcu_y) != mcu_y) sampler_.fill(mcu_y, strip_);
    blocks.clear();
    for (const syntax::Scan::Member& member : scan_.members) {
      const syntax::Size in_picture = frame_.blocks(member.component);
      const auto [across, down] = member.mcu_blocks;
      for (int at = 0; at < across * down; ++at) {
        const int x = mcu_x * across + at % across;
        cuda::BlockSamples samples;
        for (int y = at / across * block_side; auto& row : samples) {
          std::memcpy(&row, strip_[member.component].row(y++) + x * block_side, sizeof row);
        }
        const int table = frame_.table_of(member.component);
        blocks.push_back(
            {{}, table, x >= in_picture.width || mcu_y * down + at / across >= in_picture.height});
        blocks.back().counted.transform(samples, quantizers_.back().of[table]);
      }
    }
  }

  void count(std::uint32_t mcu, SampledMcu& blocks, const SampledMcu& partner) {
    const auto luma_blocks = static_cast<int>(scan_.members[0].mcu_blocks.area());
    for (int in_mcu = 0; auto& [counted, table, is_filler] : blocks) {
      const cuda::Predecessor before = cuda::predecessor_of(in_mcu++, luma_blocks);
      if (before.is_in_own_mcu || mcu % scan_.interval_mcus() != 0) {
        counted.predictor =
            (before.is_in_own_mcu ? blocks : partner)[before.in_mcu].counted.coefficients[0];
      }
      if (is_filler) counted.flatten();
      for (int anchor = goal_.anchor_count - 1; anchor >= 0; --anchor) {
        bits_[anchor] += counted.count_bits(quantizers_[anchor].of[table], goal_.costs[table]);
      }
    }
  }

  const syntax::Frame& frame_;
  const cuda::RateGoal& goal_;
  syntax::Scan scan_;
  Sampler sampler_;
  Planes strip_;
  int strip_y_ = -1;
  std::vector<cuda::Quantizers> quantizers_;
  std::array<std::uint64_t, cuda::RateGoal::max_anchors> bits_{};
};

}  // namespace

cuda::RateChoice choose_rung(const detail::EncodeJob& job, const cuda::RateGoal& goal) {
  return Estimate(job, goal).choose();
}

}  // namespace gpujpeg::cpu
