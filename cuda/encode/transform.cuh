// Stage 2: each thread transforms and quantises its block, and finds its DC difference.
#pragma once

#include "cuda/encode/load.cuh"
#include "cuda/portable/prune.hpp"
#include "cuda/tile/coefficients.cuh"

namespace gpujpeg::cuda::encode {

using Coefficients = CoefficientStore<tuning::encode_threads>;

/// Quantised DC values by slot.
struct DcStore {
  /// libjpeg gives a filler block the DC of the block before it, so prediction passes over it.
  static constexpr int16_t filler = INT16_MIN;

  int16_t values[slot_count];
};

/// The tile works out the previous MCU's DCs again, and so needs nothing from its neighbour.
GPUJPEG_DEVICE void recompute_previous_dcs(const EncodeTask& task, const Tile& tile,
                                           const Block& block, const SampleStore& samples,
                                           const float* quantizers, DcStore& dcs) {
  if (tile.starts_interval || block.mcu != 0) return;
  const int slot = tile.slot(-1, block.in_mcu);
  const float dc = quantize(forward_dc(samples.block(slot)), quantizers[0]);
  dcs.values[slot] =
      block.is_filler(task, tile.first_mcu - 1) ? DcStore::filler : quantized_value(dc);
}

/// Returns which AC coefficients are not zero.
GPUJPEG_DEVICE NonzeroMask transform_block(const EncodeTask& task, const Tile& tile,
                                           const Block& block, const BlockSamples& samples,
                                           const Quantizers& tables, const SymbolCosts* costs,
                                           const Coefficients::Block& coefficients, DcStore& dcs) {
  int16_t& dc = dcs.values[tile.slot(block.mcu, block.in_mcu)];
  NonzeroMask nonzero;
  if (!block.is_coded || block.is_filler(task, tile.first_mcu + block.mcu)) {
    dc = DcStore::filler;
    return nonzero;
  }
  const float* const quantizers = tables.of[block.table];
  if (task.costs != nullptr) {
    RawBlock<Coefficients::Block> raw{coefficients, {}, 0};
    raw.transform(samples, tables, block.table);
    dc = quantized_value(quantize(coefficients[0], quantizers[0]));
    raw.quantize_ac(tables, block.table, costs[block.table]);
    return raw.nonzero;
  }
  forward_dct(samples, [&](int index, int coefficient) {
    const float quantized = quantize(coefficient, quantizers[index]);
    (index == 0 ? dc : coefficients[index]) = quantized_value(quantized);
    if (index > 0 && quantized != quantized_zero) nonzero.set(index);
  });
  return nonzero;
}

GPUJPEG_DEVICE int dc_difference(const EncodeTask& task, const Tile& tile, const Block& block,
                                 bool mcu_starts_interval, const DcStore& dcs) {
  const int own = dcs.values[tile.slot(block.mcu, block.in_mcu)];
  if (own == DcStore::filler) return 0;

  const bool first_of_component = !block.is_luma || block.in_mcu == 0;
  if (first_of_component && mcu_starts_interval) return own;
  const int mcu = first_of_component ? block.mcu - 1 : block.mcu;
  int in_mcu = block.in_mcu == 0 ? task.luma_block_count() : block.in_mcu;
  if (block.is_luma) --in_mcu;
  while (dcs.values[tile.slot(mcu, in_mcu)] == DcStore::filler) --in_mcu;
  return own - dcs.values[tile.slot(mcu, in_mcu)];
}

}  // namespace gpujpeg::cuda::encode
