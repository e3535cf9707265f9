#include "codec/gpu/encode/code_tables.hpp"

#include "codec/plan/tuning.hpp"

namespace gpujpeg::gpu {

const StandardTables& standard_tables() {
  const auto table_for = [](syntax::TableFor use) {
    return cuda::CodeTable::from(syntax::standard_dc_table(use), syntax::standard_ac_table(use));
  };
  static const StandardTables tables{
      {table_for(syntax::TableFor::luma), table_for(syntax::TableFor::chroma)},
      detail::standard_costs()};
  return tables;
}

void fit_code_tables(const syntax::Frame& frame, syntax::Scan& scan, CodeTables& tables) {
  for (const syntax::Scan::Member* previous = nullptr;
       syntax::Scan::Member & member : scan.members) {
    cuda::CodeTable& table = tables[frame.table_of(member.component)];
    if (previous != nullptr &&
        frame.table_of(previous->component) == frame.table_of(member.component)) {
      member.dc = previous->dc;
      member.ac = previous->ac;
      continue;
    }
    std::array<std::uint32_t, 256> counts{};
    std::ranges::copy(table.dc, counts.begin());
    member.dc = syntax::optimal_table(counts);
    counts = {};
    for (int run = 0; run < 16; ++run) std::ranges::copy(table.ac[run], &counts[run << 4]);
    member.ac = syntax::optimal_table(counts);
    table = cuda::CodeTable::from(member.dc, member.ac);
    previous = &member;
  }
}

}  // namespace gpujpeg::gpu
