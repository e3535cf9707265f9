#include "codec/salvage/intervals.hpp"

#include "codec/syntax/scan_parts.hpp"

namespace gpujpeg {
namespace {

namespace marker = syntax::marker;
using marker::restart_cycle;
using syntax::ScanPart;
using Ending = Interval::Ending;

// Up to the next picture, if there is one. An EOI may be damage, so it does not stop the search.
std::vector<ScanPart> cut_at_markers(syntax::Bytes data) {
  std::vector<ScanPart> parts;
  for (const ScanPart& part : syntax::ScanParts(data)) {
    parts.push_back(part);
    const std::size_t next = part.end_with_marker();
    if (part.marker == marker::soi && next < data.size() && data[next] == 0xFF) break;
  }
  return parts;
}

// Markers count only to eight, so a gap may be eight or more intervals longer than it seems. If
// there is just one and the scan has its end, the intervals after it can be counted from there.
void anchor_to_end(std::vector<Interval>& intervals, std::size_t count,
                   const std::vector<std::size_t>& gaps) {
  if (gaps.size() != 1 || intervals.empty() || intervals.back().ending != Ending::end_of_scan)
    return;
  const std::size_t missing = count - 1 - intervals.back().number;
  if (missing % restart_cycle != 0) return;
  for (Interval& interval : std::span(intervals).subspan(gaps[0])) interval.number += missing;
}

}  // namespace

std::size_t Interval::trusted_mcus(const syntax::Scan& scan,
                                   const cuda::IntervalReading& reading) const {
  if (reading.met_bad_code != 0) return 0;
  const std::size_t whole_mcus = reading.blocks / scan.blocks_per_mcu();
  if (whole_mcus == mcus(scan))
    return ending == Ending::restart && reading.overruns != 0 ? 0 : whole_mcus;
  // A decoder that was thrown off falls back into step, and then ends neatly but too soon.
  const bool ends_neatly = reading.blocks % scan.blocks_per_mcu() == 0 && reading.spare_bits < 8;
  const bool was_cut =
      ending == Ending::end_of_data || (ending == Ending::end_of_scan && !ends_neatly);
  return was_cut ? whole_mcus : 0;
}

std::vector<Interval> find_intervals(const syntax::Scan& scan) {
  const std::size_t count = scan.interval_count();
  const std::vector<ScanPart> parts = cut_at_markers(scan.data);
  std::vector<Interval> intervals;
  std::vector<std::size_t> gaps;
  std::size_t number = 0;
  bool broken = false;

  for (std::size_t at = 0; at < parts.size() && number < count; ++at) {
    // How many intervals the marker after a part would skip, if it is a restart marker.
    const auto skip_of = [&](std::size_t part) {
      const int code = part < parts.size() ? parts[part].marker : marker::none;
      return marker::is_restart(code) ? static_cast<int>((code - number) % restart_cycle) : -1;
    };
    const int code = parts[at].marker;
    const bool is_last = number + 1 == count || (skip_of(at) < 0 && at + 1 == parts.size()) ||
                         (code == marker::eoi && skip_of(at + 1) != 0);
    if (is_last) {
      const Ending ending = code == marker::none ? Ending::end_of_data : Ending::end_of_scan;
      if (!broken) intervals.push_back({number, parts[at].stuffed, ending});
      break;
    }
    // The marker after an unexpected one tells whether that was stray, misnumbered or right.
    if (skip_of(at) < 0 || (skip_of(at) > 0 && skip_of(at + 1) == 0)) {
      broken = true;
      continue;
    }
    const int skipped = skip_of(at + 1) == 1 ? 0 : skip_of(at);
    if (!broken && skipped == 0) intervals.push_back({number, parts[at].stuffed, Ending::restart});
    if (skipped > 0) gaps.push_back(intervals.size());
    number += 1 + skipped;
    broken = false;
  }
  anchor_to_end(intervals, count, gaps);
  return intervals;
}

}  // namespace gpujpeg
