#include "codec/gpu/code_book.hpp"

namespace gpujpeg::gpu {

CodeBook::CodeBook(const Context& context) : host_(context), device_(context, Sizing::steady) {}

const cuda::CodeTable* CodeBook::standard(cuda::Stream stream) {
  if (holds_standard_) return on_device();
  for (int table = 0; const auto use : {syntax::TableFor::luma, syntax::TableFor::chroma}) {
    (*host_)[table++] =
        cuda::CodeTable::from(syntax::standard_dc_table(use), syntax::standard_ac_table(use));
  }
  upload(stream);
  holds_standard_ = true;
  return on_device();
}

cuda::CodeTable* CodeBook::start_counting(cuda::Stream stream) {
  holds_standard_ = false;
  cuda::clear_async(on_device(), sizeof(Pair), stream);
  return on_device();
}

void CodeBook::fetch_counts(cuda::Stream stream) {
  cuda::copy_async(host_.get(), on_device(), sizeof(Pair), stream);
}

const cuda::CodeTable* CodeBook::fit(const syntax::Frame& frame, syntax::Scan& scan,
                                     cuda::Stream stream) {
  for (const syntax::Scan::Member* previous = nullptr;
       syntax::Scan::Member & member : scan.members) {
    cuda::CodeTable& table = (*host_)[frame.table_of(member.component)];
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
  return upload(stream);
}

const cuda::CodeTable* CodeBook::upload(cuda::Stream stream) {
  cuda::copy_async(on_device(), host_.get(), sizeof(Pair), stream);
  return on_device();
}

}  // namespace gpujpeg::gpu
