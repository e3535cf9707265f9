#include "codec/cpu/estimate.hpp"

#include "codec/cpu/sampler.hpp"

namespace gpujpeg::cpu {
namespace {

struct SampledBlock {
  cuda::CountedBlock<std::array<std::int16_t, cuda::block_size>> counted;
  int table;
  bool is_filler;
};

using SampledMcu = std::span<SampledBlock>;

class Estimate {
 public:
  Estimate(const detail::EncodeJob& job, const cuda::RateGoal& goal)
      : frame_(job.frame),
        goal_(goal),
        scan_(job.interleaved_scan()),
        sampler_(job),
        highest_(quantizers_at(goal.anchor_count - 1)) {
    strip_.resize(frame_, 1);
    const std::size_t size = scan_.blocks_per_mcu();
    blocks_.reserve(goal.sample.size() * size);
    for (std::uint32_t first = 0; first < goal.sample.size(); first += 2) {
      for (const int own : {0, 1}) transform(goal.sample.frame_mcu(first + own));
      for (const int own : {0, 1}) {
        predict(goal.sample.frame_mcu(first + own), {&blocks_[(first + own) * size], size},
                {&blocks_[(first + 1 - own) * size], size});
      }
    }
  }

  cuda::RateChoice choose() const {
    std::array<std::optional<std::uint64_t>, cuda::RateGoal::max_anchors> known;
    return goal_.choose([&](int anchor) {
      std::optional<std::uint64_t>& bits = known[anchor];
      return bits ? *bits : bits.emplace(count_bits(anchor));
    });
  }

 private:
  cuda::Quantizers quantizers_at(int anchor) const {
    return goal_.ladder.quantizers(goal_.anchors[anchor]);
  }

  void transform(std::uint32_t mcu) {
    const auto [mcu_y, mcu_x] = std::div(static_cast<int>(mcu), scan_.mcus.width);
    if (std::exchange(strip_y_, mcu_y) != mcu_y) sampler_.fill(mcu_y, strip_);
    for (const syntax::Scan::Member& member : scan_.members) {
      const syntax::Size in_picture = frame_.blocks(member.component);
      const auto [across, down] = member.mcu_blocks;
      for (int at = 0; at < across * down; ++at) {
        const int x = mcu_x * across + at % across;
        const int table = frame_.table_of(member.component);
        blocks_.push_back(
            {{}, table, x >= in_picture.width || mcu_y * down + at / across >= in_picture.height});
        blocks_.back().counted.transform(block_at(strip_[member.component], x, at / across),
                                         highest_, table);
      }
    }
  }

  void predict(std::uint32_t mcu, SampledMcu blocks, SampledMcu partner) const {
    const auto luma_blocks = static_cast<int>(scan_.members[0].mcu_blocks.area());
    for (int in_mcu = 0; auto& [counted, table, is_filler] : blocks) {
      const cuda::Predecessor before = cuda::predecessor_of(in_mcu++, luma_blocks);
      if (before.is_in_own_mcu || mcu % scan_.interval_mcus() != 0) {
        counted.predictor =
            (before.is_in_own_mcu ? blocks : partner)[before.in_mcu].counted.coefficients[0];
      }
      if (is_filler) counted.flatten();
    }
  }

  // Counting forgets the coefficients that become zero, so it works on copies.
  std::uint64_t count_bits(int anchor) const {
    const cuda::Quantizers quantizers = quantizers_at(anchor);
    std::uint64_t bits = 0;
    for (SampledBlock copy : blocks_)
      bits += copy.counted.count_bits(quantizers, copy.table, goal_.costs[copy.table]);
    return bits;
  }

  const syntax::Frame& frame_;
  const cuda::RateGoal& goal_;
  syntax::Scan scan_;
  Sampler sampler_;
  Planes strip_;
  int strip_y_ = -1;
  cuda::Quantizers highest_;
  std::vector<SampledBlock> blocks_;
};

}  // namespace

cuda::RateChoice choose_rung(const detail::EncodeJob& job, const cuda::RateGoal& goal) {
  return Estimate(job, goal).choose();
}

}  // namespace gpujpeg::cpu
