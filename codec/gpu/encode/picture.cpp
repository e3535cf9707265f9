#include "codec/gpu/encode/picture.hpp"

#include "codec/gpu/staging.hpp"

namespace gpujpeg::gpu {
namespace {

// Luma or alpha by itself is coded as a grey picture is.
cuda::McuSource mcus_of(const detail::EncodeJob& job, const syntax::Scan& scan,
                        const cuda::Surface& pixels) {
  const int first = scan.members[0].component;
  const bool is_alpha = first == detail::alpha_component;
  const bool is_gray = is_alpha || (first == 0 && scan.members.size() == 1);
  const syntax::Size luma_blocks = is_gray ? syntax::Size{1, 1} : job.frame.largest_factors();
  return {.source = is_alpha ? cuda::alpha_of(pixels) : pixels,
          .color = is_alpha ? cuda::ColorTransform{} : job.color,
          .components = is_gray ? 1 : 3,
          .luma_blocks = {luma_blocks.width, luma_blocks.height},
          .only_component = is_gray ? 0 : first,
          .chroma_table = job.frame.table_of(1),
          .mcus_across = static_cast<std::uint32_t>(scan.mcus.width),
          .mcu_count = static_cast<std::uint32_t>(scan.mcus.area()),
          .interval_mcus = static_cast<std::uint32_t>(scan.interval_mcus())};
}

}  // namespace

void EncodePicture::add_estimate(EncodeTasks& tasks) const {
  if (!job->goal) return;
  const cuda::McuSource mcus = mcus_of(*job, job->interleaved_scan(), surface_of(source));
  tasks.estimates[EncodeTasks::group_of(mcus)].push_back(
      {mcus, *job->goal, estimate, &report->choice});
}

void EncodePicture::add_scans(const StandardTables* standard, EncodeTasks& tasks) const {
  const cuda::Surface pixels = surface_of(source);
  for (int scan = 0; scan < job->scans.size(); ++scan) {
    const cuda::McuSource mcus = mcus_of(*job, job->scans[scan], pixels);
    cuda::EncodeTask& task = tasks.encodings[EncodeTasks::group_of(mcus)].emplace_back();
    static_cast<cuda::McuSource&>(task) = mcus;
    if (job->goal && !guess) {
      task.chosen_quantizers = &estimate->chosen;
    } else {
      task.quantizers = job->ladder->quantizers(guess.value_or(job->rung));
    }
    if (job->ladder->is_compact) task.costs = standard->costs.data();
    if (step == Step::count) {
      task.counts = fitted_on_device[scan].data();
      continue;
    }
    task.codes = job->optimize_huffman ? fitted_on_device[scan].data() : standard->codes.data();
    set_output(scan, task);
  }
}

[[gnu::hot]] void EncodePicture::set_output(int scan, cuda::EncodeTask& task) const {
  task.scan = draft.slot(scan).data();
  task.capacity_bytes = draft.slot(scan).size();
  task.scan_bytes = &report->scan_bytes[scan];
}

[[gnu::hot]] bool is_one_launch(const detail::EncodeJob& job) {
  return job.image.memory == Memory::device && job.scans.size() == 1 && !job.optimize_huffman &&
         !job.goal && !job.is_in_batch;
}

[[gnu::hot]] std::optional<cuda::Rung> likeliest_rung(const detail::EncodeJob& job) {
  if (!job.goal || job.goal->previous.index == 0 || job.is_in_batch || job.optimize_huffman ||
      job.scans.size() != 1)
    return std::nullopt;
  return cuda::RungRange{0, job.goal->anchors[job.goal->anchor_count - 1].index}.after(
      job.goal->previous);
}

// Reading pinned pixels over the bus overlaps the upload with the work. It pays only if each is
// read once, in long runs, which subsampled planes do not have.
bool reads_in_place(const detail::EncodeJob& job) {
  return format_info(job.image.format).plane_count == 1 && job.scans.size() == 1 &&
         !job.optimize_huffman && !job.goal && surface_of(job.image).aligned &&
         is_pinned(job.image);
}

std::size_t mailbox_cells(const detail::EncodeJob& job) {
  std::size_t cells = 0;
  for (const syntax::Scan& scan : job.scans) cells += cuda::mailbox_cells(mcus_of(job, scan, {}));
  return cells;
}

}  // namespace gpujpeg::gpu
