#include "codec/rtp/fragments.hpp"

#include <algorithm>

#include "codec/failure.hpp"
#include "codec/syntax/markers.hpp"
#include "codec/syntax/segments.hpp"

namespace gpujpeg::rtp {
namespace {

namespace marker = syntax::marker;

// Enough for the largest scan in packets of a few hundred bytes.
constexpr std::size_t max_fragments = std::size_t{1} << 16;

// Filler makes a whole picture of one packet. This bounds what that packet can cost a decoder.
constexpr std::size_t max_filled_pixels = std::size_t{8192} * 8192;

std::uint8_t marker_after(std::size_t interval) { return marker::rst0 + interval % marker_cycle; }

// Every block is a DC difference of 0 and an end of block. In the standard tables those take
// 00 1010 for luma and 00 00 for chroma, so no byte needs stuffing.
void write_grey(const syntax::Scan& scan, std::size_t mcus, std::vector<std::uint8_t>& out) {
  std::uint32_t bits = 0;
  int count = 0;
  const auto put = [&](std::uint32_t code, int length) {
    bits = bits << length | code;
    for (count += length; count >= 8; count -= 8) out.push_back(bits >> (count - 8));
  };
  for (; mcus > 0; --mcus) {
    for (std::size_t left = scan.members[0].mcu_blocks.area(); left > 0; --left) put(0b001010, 6);
    put(0, 8);
  }
  put(0x7F, 7);
}

}  // namespace

// Fragments with no gap between them. Restart markers cut them into segments, which are whole
// intervals but for the first and the last. Senders put a marker at either end of a chunk.
class Fragments::Run {
 public:
  Run(std::span<const Fragment> fragments, Bytes bytes) : fragments_(fragments), bytes_(bytes) {
    for (std::size_t at = 0; (at += syntax::find_marker(bytes.subspan(at))) < bytes.size();
         at += 2) {
      if (!marker::is_restart(bytes[at + 1])) {
        bytes_ = bytes.first(at);
        has_eoi_ = bytes[at + 1] == marker::eoi;
        break;
      }
      markers_.push_back(at);
    }
  }

  bool has_chunk_start() const {
    return std::ranges::any_of(fragments_, [](auto& each) { return each.place.starts_chunk; });
  }

  /// Whether it shows that the sender's chunks are too long for markers to tell a packet's place.
  bool has_long_chunk() const {
    const std::optional<std::ptrdiff_t> first = first_interval();
    return first && std::ranges::any_of(fragments_, [&](const Fragment& fragment) {
             return *first + segment_of(fragment) - fragment.place.first_interval >= marker_cycle;
           });
  }

  /// Notes its whole intervals in their places, unless its headers and markers disagree.
  void place_intervals(std::vector<Bytes>& intervals) const {
    const std::optional<std::ptrdiff_t> first = first_interval();
    if (!first) return;
    for (std::ptrdiff_t index = *first; const std::size_t at : markers_) {
      if (index < 0 || bytes_[at + 1] != marker_after(index++)) return;
    }
    const bool ends_whole = has_eoi_ || (fragments_.back().place.ends_chunk &&
                                         bytes_.size() == fragments_.back().end() - offset());
    for (std::size_t segment = fragments_.front().place.starts_chunk ? 0 : 1;
         segment < markers_.size() + ends_whole && *first + segment < intervals.size(); ++segment) {
      const std::size_t start = segment == 0 ? 0 : markers_[segment - 1] + 2;
      const std::size_t end = segment < markers_.size() ? markers_[segment] : bytes_.size();
      if (end > start) intervals[*first + segment] = bytes_.subspan(start, end - start);
    }
  }

 private:
  std::size_t offset() const { return fragments_.front().place.offset; }

  std::ptrdiff_t segment_of(const Fragment& fragment) const {
    return std::ranges::upper_bound(markers_, fragment.place.offset - offset()) - markers_.begin();
  }

  // The interval that the first segment belongs to, as every chunk that starts here tells it.
  std::optional<std::ptrdiff_t> first_interval() const {
    std::optional<std::ptrdiff_t> first;
    for (const Fragment& fragment : fragments_) {
      if (fragment.place.first_interval == unaligned) return std::nullopt;
      if (!fragment.place.starts_chunk || fragment.place.offset - offset() > bytes_.size())
        continue;
      const std::ptrdiff_t told = fragment.place.first_interval - segment_of(fragment);
      if (first.value_or(told) != told) return std::nullopt;
      first = told;
    }
    if (first || markers_.empty()) return first;
    // With no start in it, the number of its first marker tells how far into the chunk it is.
    const int chunk = fragments_.front().place.first_interval;
    return chunk + (bytes_[markers_[0] + 1] - marker_after(chunk) + marker_cycle) % marker_cycle;
  }

  std::span<const Fragment> fragments_;
  Bytes bytes_;
  std::vector<std::size_t> markers_;
  bool has_eoi_ = false;
};

void Fragments::clear() {
  fragments_.clear();
  store_.clear();
  held_bytes_ = 0;
  end_.reset();
}

bool Fragments::add(const Place& place, Bytes data, bool is_last) {
  const Fragment fragment{place, std::uint32_t(data.size()), std::uint32_t(store_.size())};
  if (end_ && (is_last || fragment.end() > *end_)) return false;
  if (fragments_.size() == max_fragments || store_.size() + data.size() > max_scan_bytes) {
    return false;
  }
  const auto next = std::partition_point(fragments_.begin(), fragments_.end(),
                                         [&](auto& other) { return other.end() <= place.offset; });
  if (next != fragments_.end() && next->place.offset < fragment.end()) return false;

  if (!data.empty()) fragments_.insert(next, fragment);
  store_.insert(store_.end(), data.begin(), data.end());
  held_bytes_ += data.size();
  if (is_last) {
    end_ = fragment.end();
    for (; !fragments_.empty() && fragments_.back().end() > *end_; fragments_.pop_back()) {
      held_bytes_ -= fragments_.back().size;
    }
  }
  return true;
}

void Fragments::write(std::span<const Fragment> fragments, std::vector<std::uint8_t>& out) const {
  for (const Fragment& fragment : fragments) {
    const auto start = store_.begin() + fragment.stored_at;
    out.insert(out.end(), start, start + fragment.size);
  }
}

void Fragments::write_whole(std::vector<std::uint8_t>& out) const {
  if (held_bytes_ == 0) fail(ErrorKind::truncated, "its packets are empty");
  write(fragments_, out);
  if (out.end()[-2] != 0xFF || out.back() != marker::eoi)
    out.insert(out.end(), {0xFF, marker::eoi});
}

std::vector<int> Fragments::write_with_filler(const Layout& layout,
                                              std::vector<std::uint8_t>& out) const {
  const syntax::Scan& scan = layout.scan;
  if (scan.restart_interval == 0) {
    fail(ErrorKind::truncated, "packets are missing, and it has no restart markers");
  }
  if (layout.interval_count() > unaligned ||
      (!fragments_.empty() && fragments_.front().place.first_interval == unaligned)) {
    fail(ErrorKind::truncated,
         "packets are missing, and the sender does not cut them at restart markers");
  }
  if (layout.frame.size.area() > max_filled_pixels) {
    fail(ErrorKind::over_limit, "packets are missing, and it is too large to fill in");
  }

  std::vector<std::uint8_t> sorted;
  sorted.reserve(held_bytes_);
  write(fragments_, sorted);
  std::vector<Run> runs;
  Bytes rest = sorted;
  for (auto first = fragments_.begin(); first != fragments_.end();) {
    auto end = first + 1;
    while (end != fragments_.end() && end->place.offset == end[-1].end()) ++end;
    const std::size_t bytes = end[-1].end() - first->place.offset;
    runs.emplace_back(std::span(first, end), rest.first(bytes));
    rest = rest.subspan(bytes);
    first = end;
  }
  const bool chunks_are_short = std::ranges::none_of(runs, &Run::has_long_chunk);
  std::vector<Bytes> intervals(layout.interval_count());
  for (const Run& run : runs) {
    if (chunks_are_short || run.has_chunk_start()) run.place_intervals(intervals);
  }
  if (std::ranges::all_of(intervals, &Bytes::empty)) {
    fail(ErrorKind::truncated, "none of its restart intervals arrived whole");
  }

  std::vector<int> lost;
  for (std::size_t index = 0; index < intervals.size(); ++index) {
    out.insert(out.end(), intervals[index].begin(), intervals[index].end());
    if (intervals[index].empty()) {
      const std::size_t mcus_left = scan.mcus.area() - index * scan.interval_mcus();
      write_grey(scan, std::min(scan.interval_mcus(), mcus_left), out);
      lost.push_back(static_cast<int>(index));
    }
    out.insert(out.end(), {0xFF, index + 1 < intervals.size() ? marker_after(index) : marker::eoi});
  }
  return lost;
}

}  // namespace gpujpeg::rtp
