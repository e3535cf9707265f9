#include "cuda/encode/encode.cuh"

namespace gpujpeg::cuda {

[[gnu::hot]] std::size_t mailbox_cells(const McuSource& task) {
  return cells_for<encode::Encode>(task.tiles_for(task.mcu_count));
}

void preload_encode_kernel() { preload_stage<encode::Encode>(); }

[[gnu::hot]] void launch_encode(const Tasks<EncodeTask>& tasks, Stream stream) {
  if (tasks.on_host.empty()) return;
  launch_stage<encode::Encode>(tasks, stream, tasks.on_host[0].tile_threads());
}

}  // namespace gpujpeg::cuda
