#include <cstring>

#include "codec/cpu/cpu.hpp"
#include "codec/cpu/libjpeg.hpp"
#include "codec/cpu/planes.hpp"
#include "codec/cpu/rows.hpp"
#include "codec/formats.hpp"

namespace gpujpeg::cpu {
namespace {

void resample_row(const cuda::SamplePlane& plane, const cuda::Resampling& how, int y,
                  std::span<std::uint8_t> out) {
  if (how == cuda::Resampling{}) {
    std::memcpy(out.data(), plane.row(y), out.size());
    return;
  }
  for (int x = 0; std::uint8_t & sample : out) sample = cuda::resample(plane, how, x++, y);
}

class CpuDecoder final : public detail::DecoderBackend {
 public:
  void submit(const detail::DecodeJob& job, CudaStream /*stream*/) override {
    check_reachable(job.image);
  }

  // The decompressor is never finished, since what follows the last MCU does not matter.
  void collect(const detail::DecodeJob& job) override {
    Decompressor decompressor;
    decompressor.trap.run([&] {
      jpeg_mem_src(&decompressor.info, job.jpeg.data(), job.jpeg.size());
      jpeg_read_header(&decompressor.info, TRUE);
    });
    decompressor.info.dct_method = JDCT_ISLOW;

    const cuda::Surface surface = surface_of(job.image);
    if (const auto space = native_rgb_space(job.image)) {
      return read_rgb(decompressor, surface, *space);
    }
    read_planes(decompressor, job.parsed.frame);
    convert_planes(job, surface);
  }

 private:
  static void read_rgb(Decompressor& decompressor, const cuda::Surface& surface,
                       J_COLOR_SPACE space) {
    decompressor.info.out_color_space = space;
    decompressor.trap.run([&] {
      jpeg_start_decompress(&decompressor.info);
      for (int y = 0; y < surface.height; ++y) {
        std::uint8_t* row = surface.channels[0].row(y);
        jpeg_read_scanlines(&decompressor.info, &row, 1);
      }
    });
  }

  void read_planes(Decompressor& decompressor, const syntax::Frame& frame) {
    jpeg_decompress_struct& info = decompressor.info;
    // libjpeg heeds the sampling factors of a lone component in how many rows it gives at once.
    syntax::Frame grouping = frame;
    grouping.component_slots[0].blocks_per_mcu.height = info.comp_info[0].v_samp_factor;
    const int mcu_rows = grouping.mcus().height;
    planes_.resize(grouping, mcu_rows);
    info.raw_data_out = TRUE;
    decompressor.trap.run([&] {
      jpeg_start_decompress(&info);
      for (int mcu_y = 0; mcu_y < mcu_rows; ++mcu_y) {
        jpeg_read_raw_data(&info, planes_.mcu_row(mcu_y), info.max_v_samp_factor * DCTSIZE);
      }
    });
  }

  void convert_planes(const detail::DecodeJob& job, const cuda::Surface& surface) const {
    const syntax::Frame& frame = job.parsed.frame;
    const auto traits = cuda::traits_of(surface.layout);
    PixelRow row(surface.width, traits.chroma.x);
    for (int y = 0; y < surface.height; ++y) {
      for (int index = 0; index < traits.channels; ++index) {
        const std::span out(row.samples(index), row.count(index));
        if (index < frame.component_count) {
          const cuda::Subsampling to = traits.subsampling(index);
          const cuda::Subsampling from = frame.subsampling(frame.components()[index]);
          resample_row(planes_[index], cuda::Resampling::between(from, to), y / to.y, out);
        } else {
          std::ranges::fill(out, cuda::neutral_chroma);
        }
      }
      row.convert(job.color);
      row.store(surface, y);
    }
  }

  Planes planes_;
};

}  // namespace

std::unique_ptr<detail::DecoderBackend> make_decoder() { return std::make_unique<CpuDecoder>(); }

}  // namespace gpujpeg::cpu
