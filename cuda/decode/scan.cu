#include "cuda/decode/scan.hpp"

#include "cuda/decode/index.cuh"
#include "cuda/decode/survey.cuh"
#include "cuda/decode/unstuff.cuh"
#include "cuda/platform/launch.cuh"

namespace gpujpeg::cuda {
namespace {

using decode::Index;
using decode::Survey;
using decode::Unstuff;

std::size_t unstuff_cells(const ScanTask& task) {
  return std::size_t{Unstuff::tiles(task)} * WordsOf<decode::Contents>::count;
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

void launch_scan(const ScanTask& task, Stream stream) {
  const std::size_t unused_tables = sizeof(SymbolTable) * 2 * (max_components - task.pair_count);
  launch<Unstuff>({Unstuff::tiles(task), Unstuff::max_threads}, task, stream);
  launch<Survey>({Survey::tiles(task), Survey::max_threads, unused_tables}, task, stream);
  launch<Index>({Index::tiles(task), Index::max_threads, unused_tables},
                {task, task.mailboxes.after(unstuff_cells(task))}, stream);
}

}  // namespace gpujpeg::cuda
