#include "codec/gpu/table_cache.hpp"

namespace gpujpeg::gpu {

void TableCache::Key::add(const syntax::Scan::Member& member) {
  pairs[pair_count] = {member.dc, member.ac};
  const auto pair = static_cast<int>(std::ranges::find(pairs, pairs[pair_count]) - pairs.begin());
  if (pair == pair_count) ++pair_count;
  for (std::size_t left = member.mcu_blocks.area(); left > 0; --left) {
    pairs_by_block |= pair << 2 * blocks_per_mcu++;
  }
}

void TableCache::bind(const syntax::Scan& scan, cuda::ScanTask& task, cuda::Stream stream) {
  Key key;
  for (const syntax::Scan::Member& member : scan.members) key.add(member);
  task.pairs_by_block = key.pairs_by_block;
  task.pair_count = key.pair_count;
  task.tables = device_.reserve(1);
  if (key == uploaded_) return;

  uploaded_ = {};
  for (int pair = 0; pair < key.pair_count; ++pair) {
    host_->set_pair(pair, key.pairs[pair].first, key.pairs[pair].second);
  }
  host_->set_order(key.pairs_by_block, key.blocks_per_mcu);
  cuda::copy_async(device_.reserve(1), host_.get(),
                   sizeof *host_ - cuda::WalkTables::unused_bytes(key.pair_count), stream);
  uploaded_ = key;
}

}  // namespace gpujpeg::gpu
