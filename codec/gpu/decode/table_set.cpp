#include "codec/gpu/decode/table_set.hpp"

namespace gpujpeg::gpu {
namespace {

std::span<const cuda::TablesTask::Pair> pairs_of(const cuda::TablesTask& task) {
  return std::span(task.pairs).first(task.pair_count);
}

bool are_alike(const cuda::TablesTask& one, const cuda::TablesTask& other) {
  return one.blocks_per_mcu == other.blocks_per_mcu && one.pairs_by_block == other.pairs_by_block &&
         std::ranges::equal(pairs_of(one), pairs_of(other));
}

void add_member(const syntax::Scan::Member& member, cuda::TablesTask& task) {
  int pair = 0;
  while (pair < task.pair_count &&
         (task.pairs[pair].dc != member.dc || task.pairs[pair].ac != member.ac))
    ++pair;
  if (pair == task.pair_count) task.pairs[task.pair_count++] = {member.dc, member.ac};
  for (std::size_t left = member.mcu_blocks.area(); left > 0; --left) {
    task.pairs_by_block |= pair << 2 * task.blocks_per_mcu++;
  }
}

}  // namespace

std::size_t TableSet::add(const syntax::Scan& scan) {
  cuda::TablesTask& own = wanted_.emplace_back();
  for (const syntax::Scan::Member& member : scan.members) add_member(member, own);
  std::size_t number = 0;
  while (number + 1 < wanted_.size() && !are_alike(wanted_[number], own)) ++number;
  if (number + 1 < wanted_.size()) wanted_.pop_back();
  return number;
}

void TableSet::carve(Carver& device) {
  for (cuda::TablesTask& task : wanted_) task.tables = device.take<cuda::DecodeTables>(1);
}

void TableSet::bind(std::size_t number, cuda::ScanTask& task) const {
  task.pairs_by_block = wanted_[number].pairs_by_block;
  task.pair_count = wanted_[number].pair_count;
  task.tables = wanted_[number].tables;
}

const std::vector<cuda::TablesTask>& TableSet::take_missing() {
  missing_.clear();
  for (std::size_t at = 0; at < wanted_.size(); ++at) {
    if (at >= held_.size() || !are_alike(held_[at], wanted_[at])) missing_.push_back(wanted_[at]);
  }
  held_.swap(wanted_);
  return missing_;
}

}  // namespace gpujpeg::gpu
