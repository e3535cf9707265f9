#include "codec/gpu/entropy.hpp"

#include <algorithm>

#include "codec/failure.hpp"
#include "cuda/tuning.hpp"

namespace gpujpeg::gpu {

namespace {

// Each block of such an MCU is a DC difference of size 0 and an end of block, both symbol 0.
std::uint32_t flat_mcu_bits(const syntax::Frame& frame) {
  constexpr std::uint32_t longest_plausible = 256;
  std::uint32_t total = 0;
  for (const syntax::Component& component : frame.components()) {
    total +=
        component.blocks_per_mcu.area() * (component.dc.code_bits(0) + component.ac.code_bits(0));
  }
  return total <= longest_plausible ? total : 0;
}

}  // namespace

int TableCache::Pairs::find_or_add(const syntax::Component& component) {
  specs[count] = {component.dc, component.ac};
  const auto index = static_cast<int>(std::ranges::find(specs, specs[count]) - specs.begin());
  if (index == count) ++count;
  return index;
}

void TableCache::bind(const syntax::Frame& frame, cuda::ScanTask& task, cuda::Stream stream) {
  Pairs pairs;
  task.components_by_block = task.pairs_by_block = 0;
  for (int index = 0, block = 0; index < frame.component_count; ++index) {
    const syntax::Component& component = frame.components()[index];
    const int pair = pairs.find_or_add(component);
    for (std::size_t left = component.blocks_per_mcu.area(); left > 0; --left, ++block) {
      task.components_by_block |= index << 2 * block;
      task.pairs_by_block |= pair << 2 * block;
    }
  }
  if (pairs != uploaded_) upload(pairs, stream);
  task.pair_count = pairs.count;
  task.tables = device_.reserve(1);
}

void TableCache::upload(const Pairs& pairs, cuda::Stream stream) {
  uploaded_ = {};
  for (int table = 0; table < 2 * pairs.count; ++table) {
    const auto& [dc, ac] = pairs.specs[table / 2];
    const auto kind = table % 2 == 0 ? cuda::TableClass::dc : cuda::TableClass::ac;
    host_->symbols[table] = cuda::SymbolTable::from(kind, table % 2 == 0 ? dc : ac);
    host_->searches[table] = cuda::CodeSearch::from(kind, table % 2 == 0 ? dc : ac);
  }
  cuda::copy_async(device_.reserve(1), host_.get(), sizeof *host_, stream);
  uploaded_ = pairs;
}

ScanIndexer::ScanIndexer(const Context& context)
    : tables_(context),
      stuffed_(context, Sizing::varying),
      words_(context, Sizing::varying),
      extent_(context, Sizing::steady),
      interval_ends_(context, Sizing::steady),
      piece_intervals_(context, Sizing::varying),
      boundaries_(context, Sizing::varying),
      blocks_(context, Sizing::steady),
      mailboxes_(context),
      report_(context) {}

const cuda::ScanTask& ScanIndexer::start(const syntax::ParsedJpeg& jpeg, cuda::Stream stream) {
  const syntax::Frame& frame = jpeg.frame;
  const std::size_t padded_bytes = jpeg.scan.size() + cuda::ScanTask::padding_bytes;
  std::uint8_t* stuffed = stuffed_.reserve(padded_bytes);
  cuda::copy_async(stuffed, jpeg.scan.data(), jpeg.scan.size(), stream);
  task_.stuffed = stuffed;
  task_.stuffed_bytes = jpeg.scan.size();

  task_.blocks_per_mcu = frame.blocks_per_mcu();
  task_.block_count = frame.mcus().area() * task_.blocks_per_mcu;
  task_.interval_blocks = frame.restart_interval != 0
                              ? frame.restart_interval * task_.blocks_per_mcu
                              : task_.block_count;
  tables_.bind(frame, task_, stream);
  choose_piece_length(frame);
  task_.flat_mcu_bits = shortest_piece_bits_ == 0 ? flat_mcu_bits(frame) : 0;

  task_.words = words_.reserve(padded_bytes / sizeof *task_.words);
  task_.extent = extent_.reserve(1);
  task_.interval_ends = interval_ends_.reserve(task_.interval_count() + 1);
  task_.piece_intervals = piece_intervals_.reserve(task_.piece_capacity());
  task_.boundaries = boundaries_.reserve(task_.piece_capacity());
  task_.mailboxes = mailboxes_.next(cuda::mailbox_cells(task_), stream);
  task_.blocks = blocks_.reserve(task_.block_count);
  task_.report = report_.get();
  *report_ = {};
  cuda::launch_scan(task_, stream);
  return task_;
}

// Wrong guesses take about as many MCUs to fall into step whatever an MCU's length, so a piece
// about as long as an MCU keeps both their number and their work in proportion.
void ScanIndexer::choose_piece_length(const syntax::Frame& frame) {
  constexpr std::size_t longest_first_try_bits = 8000;
  if (frames_to_keep_that_ == 0) shortest_piece_bits_ = 0;
  frames_to_keep_that_ = std::max(frames_to_keep_that_ - 1, 0);
  const std::size_t mcu_bits = std::size_t{8} * task_.stuffed_bytes / frame.mcus().area();
  task_.piece_bits = *std::ranges::lower_bound(
      cuda::tuning::piece_bits,
      std::max<std::size_t>(std::min(mcu_bits, longest_first_try_bits), shortest_piece_bits_));
}

bool ScanIndexer::needs_another_try() {
  const cuda::DecodeReport& report = *report_;
  if (report.marker_out_of_order != 0) {
    fail(ErrorKind::corrupt, "the JPEG is damaged: its restart markers are out of order");
  }
  // With the longest pieces a scan has too few of them to fill a boundary, so this ends.
  if (report.lost_track != 0 && task_.piece_bits < cuda::tuning::piece_bits.back()) {
    shortest_piece_bits_ = std::min(3 * task_.piece_bits, cuda::tuning::piece_bits.back());
    frames_to_keep_that_ = shortest_piece_bits_ < 8191 ? 64 : 1;
    return true;
  }
  if (report.interval_ends_early != 0) {
    fail(ErrorKind::corrupt, "the JPEG is damaged: a restart interval ends before its last block");
  }
  if (report.scan_ends_early != 0) {
    fail(ErrorKind::truncated, "the JPEG is cut short: its scan ends before its picture does");
  }
  if (report.bad_code != 0 || report.lost_track != 0) {
    fail(ErrorKind::corrupt, "the JPEG is damaged: its scan holds an impossible Huffman code");
  }
  return false;
}

}  // namespace gpujpeg::gpu
