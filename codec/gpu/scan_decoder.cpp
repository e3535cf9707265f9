#include "codec/gpu/scan_decoder.hpp"

#include "codec/failure.hpp"
#include "cuda/tuning.hpp"

namespace gpujpeg::gpu {
namespace {

// Each block of such an MCU is a DC difference of size 0 and an end of block, both symbol 0.
std::uint32_t flat_mcu_bits(const syntax::Scan& scan) {
  constexpr std::uint32_t longest_plausible = 256;
  std::uint32_t total = 0;
  for (const syntax::Scan::Member& member : scan.members) {
    total += member.mcu_blocks.area() * (member.dc.code_bits(0) + member.ac.code_bits(0));
  }
  return total <= longest_plausible ? total : 0;
}

}  // namespace

ScanDecoder::ScanDecoder(const Context& context)
    : tables_(context),
      stuffed_(context, Sizing::varying),
      words_(context, Sizing::varying),
      extent_(context, Sizing::steady),
      interval_ends_(context, Sizing::steady),
      piece_intervals_(context, Sizing::varying),
      boundaries_(context, Sizing::varying),
      tallies_(context, Sizing::varying),
      block_starts_(context, Sizing::steady),
      mailboxes_(context),
      report_(context) {}

void ScanDecoder::start(const syntax::Frame& frame, const syntax::Scan& scan,
                        std::span<const cuda::SamplePlane> planes, cuda::Stream stream) {
  *report_ = {};
  cuda::ReconstructTask task{};
  for (int first_in_mcu = 0; const syntax::Scan::Member& member : scan.members) {
    if (member.component < std::ssize(planes)) {
      auto& wanted = task.components[task.component_count++];
      wanted = {planes[member.component],
                {member.mcu_blocks.width, member.mcu_blocks.height},
                first_in_mcu,
                {}};
      std::ranges::copy(frame.components[member.component].quant, wanted.quant);
    }
    first_in_mcu += member.mcu_blocks.area();
  }
  if (task.component_count == 0) return;

  task.scan = plan(scan, stream);
  task.mcus_across = scan.mcus.width;
  const std::size_t scan_cells = cuda::mailbox_cells(task.scan);
  task.scan.mailboxes = mailboxes_.next(scan_cells + cuda::mailbox_cells(task), stream);
  task.mailboxes = task.scan.mailboxes.after(scan_cells);
  cuda::launch_scan(task.scan, stream);
  cuda::launch_reconstruct(task, stream);
}

cuda::ScanTask ScanDecoder::plan(const syntax::Scan& scan, cuda::Stream stream) {
  cuda::ScanTask task{};
  task.stuffed = make_reachable(scan.data, stream);
  task.stuffed_bytes = scan.data.size();
  tables_.bind(scan, task, stream);
  task.block_count = scan.block_count();
  task.interval_blocks = scan.interval_mcus() * task.blocks_per_mcu;
  choose_piece_length(scan);
  task.piece_bits = piece_bits_;
  task.flat_mcu_bits = shortest_piece_bits_ == 0 ? flat_mcu_bits(scan) : 0;

  task.words = words_.reserve((scan.data.size() + task.padding_bytes) / sizeof *task.words);
  task.extent = extent_.reserve(1);
  task.interval_ends = interval_ends_.reserve(task.interval_count() + 1);
  task.piece_intervals = piece_intervals_.reserve(task.piece_capacity());
  task.boundaries = boundaries_.reserve(task.piece_capacity());
  task.tallies = tallies_.reserve(std::size_t{task.piece_capacity()} * cuda::Boundary::slots);
  task.block_starts = block_starts_.reserve(task.block_count);
  task.report = report_.get();
  return task;
}

// The first kernel reads each byte once, so it can take pinned ones straight over the bus.
const std::uint8_t* ScanDecoder::make_reachable(syntax::Bytes bytes, cuda::Stream stream) {
  if (!getenv("NO_ZC") && cuda::is_pinned(bytes.data(), bytes.size())) return bytes.data();
  std::uint8_t* copy = stuffed_.reserve(bytes.size());
  cuda::copy_async(copy, bytes.data(), bytes.size(), stream);
  return copy;
}

// Wrong guesses take about as many MCUs to fall into step whatever an MCU's length, so a piece
// about as long as an MCU keeps both their number and their work in proportion.
void ScanDecoder::choose_piece_length(const syntax::Scan& scan) {
  constexpr std::size_t longest_first_try_bits = 8000;
  if (frames_to_keep_that_ == 0) shortest_piece_bits_ = 0;
  frames_to_keep_that_ = std::max(frames_to_keep_that_ - 1, 0);
  const std::size_t mcu_bits = 8 * scan.data.size() / scan.mcus.area() *
                               (getenv("PIECE") ? atoi(getenv("PIECE")) : 100) / 100;
  piece_bits_ = *std::ranges::lower_bound(
      cuda::tuning::piece_bits,
      std::max<std::size_t>(std::min(mcu_bits, longest_first_try_bits), shortest_piece_bits_));
}

bool ScanDecoder::needs_another_try() {
  const cuda::DecodeReport& report = *report_;
  if (report.marker_out_of_order != 0) {
    fail(ErrorKind::corrupt, "the JPEG is damaged: its restart markers are out of order");
  }
  // With the longest pieces a scan has too few of them to fill a boundary, so this ends.
  if (report.lost_track != 0 && piece_bits_ < cuda::tuning::piece_bits.back()) {
    shortest_piece_bits_ = std::min(3 * piece_bits_, cuda::tuning::piece_bits.back());
    frames_to_keep_that_ = shortest_piece_bits_ < 8191 ? 64 : 1;
    return true;
  }
  if (report.interval_ends_early != 0) {
    fail(ErrorKind::corrupt, "the JPEG is damaged: a restart interval ends before its last block");
  }
  if (report.scan_ends_early != 0) {
    fail(ErrorKind::truncated, "the JPEG is cut short: its scan ends before its picture does");
  }
  if (report.interval_overruns != 0) {
    fail(ErrorKind::corrupt, "the JPEG is damaged: its scan holds more blocks than its picture");
  }
  if (report.bad_code != 0 || report.lost_track != 0) {
    fail(ErrorKind::corrupt, "the JPEG is damaged: its scan holds an impossible Huffman code");
  }
  return false;
}

}  // namespace gpujpeg::gpu
