#include "cuda/decode/reconstruct.hpp"

#include "cuda/platform/launch.cuh"
#include "cuda/thread/bit_reader.hpp"
#include "cuda/thread/dct.hpp"
#include "cuda/tile/coefficients.cuh"
#include "cuda/tile/copy.cuh"
#include "cuda/tuning.hpp"

namespace gpujpeg::cuda {
namespace decode {

// A tile takes neighbouring blocks of one component, so that its stores join up.
struct Reconstruct {
  static constexpr int max_threads = tuning::reconstruct_threads;
  static constexpr int min_tiles_per_sm = 6;
  using Component = ReconstructTask::Component;
  using Coefficients = CoefficientStore<max_threads>;

  struct Params {
    ScanTask scan;
    ReconstructTask task;
    uint32_t first_tiles[max_components];
  };

  struct Shared {
    Coefficients coefficients;
    SymbolTable table;
    uint16_t quant[block_size];
  };

  static constexpr uint32_t blocks_across(const Component& component) {
    return divide_rounding_up<uint32_t>(component.plane.width, block_side);
  }

  static constexpr uint32_t block_count(const Component& component) {
    return blocks_across(component) *
           divide_rounding_up<uint32_t>(component.plane.height, block_side);
  }

  GPUJPEG_DEVICE static void run(const Params& params, Shared& shared) {
    const ScanTask& scan = params.scan;
    int index = params.task.component_count - 1;
    while (tile_index() < params.first_tiles[index]) --index;
    const Component& component = params.task.components[index];

    const uint32_t block =
        (tile_index() - params.first_tiles[index]) * max_threads + thread_index();
    const bool active = block < block_count(component);
    const uint32_t x = block % blocks_across(component);
    const uint32_t y = block / blocks_across(component);
    const BlockEntry entry =
        active ? scan.blocks[scan_order(params, component, x, y)] : BlockEntry{};
    // In a damaged scan, some entries are left over from other frames.
    BitReader reader(scan.words, std::min(entry.ac_bit, 8 * scan.stuffed_bytes));

    const int table = 2 * component.pair + 1;
    copy_items(&shared.table, scan.tables->symbols + table, 1);
    if (thread_index() < block_size) shared.quant[thread_index()] = component.quant[thread_index()];
    clear_bytes(&shared.coefficients, sizeof shared.coefficients);
    sync_tile();
    if (!active) return;

    const Coefficients::Block coefficients = shared.coefficients.own();
    coefficients[0] = entry.dc * static_cast<uint32_t>(shared.quant[0]);
    if (!decode_ac(reader, shared, scan.tables->searches[table], coefficients)) {
      scan.report->bad_code = 1;
    }
    store_block(inverse_dct([&](int at) { return coefficients[at]; }), component.plane,
                x * block_side, y * block_side);
  }

 private:
  GPUJPEG_DEVICE static uint32_t scan_order(const Params& params, const Component& component,
                                            uint32_t x, uint32_t y) {
    const uint32_t across = component.mcu_blocks.x;
    const uint32_t down = component.mcu_blocks.y;
    const uint32_t mcu = y / down * params.task.mcus_across + x / across;
    return mcu * params.scan.blocks_per_mcu + component.first_in_mcu + y % down * across +
           x % across;
  }

  // Products are cut to 16 bits, as in libjpeg-turbo's vector code; those of real pictures fit.
  // Returns false for a code that does not exist or a coefficient past the block's end.
  GPUJPEG_DEVICE static bool decode_ac(BitReader& reader, const Shared& shared,
                                       const CodeSearch& search,
                                       const Coefficients::Block& coefficients) {
    uint32_t index = 0;
    Symbol last{};
    const auto take = [&](Symbol symbol) {
      const int value = symbol.value(reader.window());
      reader.skip(symbol.packed);
      index += symbol.advance();
      const uint32_t step = shared.quant[index % block_size];
      if (symbol.value_bits() != 0) coefficients[index % block_size] = value * step;
      last = symbol.packed != 0 ? symbol : last;
    };
    do {
      const Symbol first = shared.table.find(reader.window());
      take(first.packed != 0 ? first : search.find(reader.window()));
      const Symbol second = shared.table.find(reader.window());
      take(index < block_size - 1 ? second : Symbol{});
    } while (index < block_size - 1);
    return index < block_size || (last.value_bits() == 0 && !last.is_bad_code());
  }

  GPUJPEG_DEVICE static void store_block(const BlockSamples& samples, const SamplePlane& plane,
                                         int x, int y) {
    uint8_t* to = plane.row(y) + x;
    const bool wide = x + block_side <= plane.width &&
                      (reinterpret_cast<uintptr_t>(to) | plane.stride_bytes) % block_side == 0;
#pragma unroll
    for (int row = 0; row < block_side; ++row, to += plane.stride_bytes) {
      if (y + row >= plane.height) return;
      if (wide) {
        samples[row].store(to);
      } else {
        samples[row].scatter(to, plane.width - x, 1);
      }
    }
  }
};

}  // namespace decode

using decode::Reconstruct;

void preload_reconstruct_kernel() { preload<Reconstruct>(); }

void launch_reconstruct(const ScanTask& scan, const ReconstructTask& task, Stream stream) {
  Reconstruct::Params params{scan, task, {}};
  uint32_t tiles = 0;
  for (int index = 0; index < task.component_count; ++index) {
    params.first_tiles[index] = tiles;
    tiles += divide_rounding_up<uint32_t>(Reconstruct::block_count(task.components[index]),
                                          Reconstruct::max_threads);
  }
  launch<Reconstruct>({tiles, Reconstruct::max_threads}, params, stream);
}

}  // namespace gpujpeg::cuda
