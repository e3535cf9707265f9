#include "cuda/decode/index.cuh"
#include "cuda/decode/scan.hpp"
#include "cuda/decode/survey.cuh"
#include "cuda/decode/unstuff.cuh"
#include "cuda/platform/launch.cuh"

namespace gpujpeg::cuda {
namespace {

using decode::Index;
using decode::Survey;
using decode::Unstuff;

std::size_t unstuff_cells(const ScanTask& task) {
  return std::size_t{Unstuff::tiles(task)} * Unstuff::Sums::cells_per_tile;
}

}  // namespace

std::size_t mailbox_cells(const ScanTask& task) {
  return unstuff_cells(task) + std::size_t{Index::tiles(task)} * Index::cells_per_tile;
}

void preload_scan_kernels() {
  preload<Unstuff>();
  preload<Survey>();
  preload<Index>();
}

void launch_scan(ScanTask task, Stream stream) {
  const std::size_t unused = WalkTables::unused_bytes(task.pair_count);
  launch<Unstuff>({Unstuff::tiles(task), Unstuff::max_threads}, task, stream);
  launch<Survey>({Survey::tiles(task), Survey::max_threads, unused}, task, stream);
  task.mailboxes = task.mailboxes.after(unstuff_cells(task));
  launch<Index>({Index::tiles(task), Index::max_threads, unused}, task, stream);
}

}  // namespace gpujpeg::cuda
