#include <algorithm>
#include <cstring>

#include "codec/buffer_pool.hpp"
#include "codec/cpu/cpu.hpp"
#include "codec/cpu/libjpeg.hpp"
#include "codec/cpu/planes.hpp"
#include "codec/cpu/rows.hpp"
#include "codec/formats.hpp"

// After jpeglib.h, which it needs and does not include.
#include <jerror.h>

namespace gpujpeg::cpu {
namespace {

// Gathers libjpeg's output in memory that grows and is kept from frame to frame.
class Destination : public jpeg_destination_mgr {
 public:
  Destination() : jpeg_destination_mgr{nullptr, 0, start, grow, [](j_compress_ptr) {}} {}

  syntax::Bytes written() const { return std::span(bytes_).first(bytes_.size() - free_in_buffer); }

 private:
  static void start(j_compress_ptr info) { static_cast<Destination&>(*info->dest).offer_from(0); }

  static boolean grow(j_compress_ptr info) {
    auto& self = static_cast<Destination&>(*info->dest);
    const std::size_t full = self.bytes_.size();
    if (!self.try_resize(2 * full)) ERREXIT(info, JERR_OUT_OF_MEMORY);
    self.offer_from(full);
    return TRUE;
  }

  bool try_resize(std::size_t size) try {
    bytes_.resize(size);
    return true;
  } catch (const std::bad_alloc&) {
    return false;
  }

  void offer_from(std::size_t offset) {
    next_output_byte = bytes_.data() + offset;
    free_in_buffer = bytes_.size() - offset;
  }

  std::vector<std::uint8_t> bytes_ = std::vector<std::uint8_t>(4096);
};

// Set info.in_color_space first.
void start_frame(jpeg_compress_struct& info, const syntax::Frame& frame, bool raw_planes) {
  info.image_width = frame.width;
  info.image_height = frame.height;
  jpeg_set_defaults(&info);
  jpeg_set_colorspace(&info, frame.component_count == 1 ? JCS_GRAYSCALE : JCS_YCbCr);
  for (int index = 0; const syntax::Component& component : frame.components()) {
    jpeg_component_info& theirs = info.comp_info[index++];
    theirs.h_samp_factor = component.blocks_per_mcu.width;
    theirs.v_samp_factor = component.blocks_per_mcu.height;
    for (int at = 0; at < cuda::block_size; ++at) {
      info.quant_tbl_ptrs[theirs.quant_tbl_no]->quantval[at] =
          component.quant[cuda::zigzag_index(at / 8, at % 8)];
    }
  }
  info.restart_interval = frame.restart_interval;
  info.dct_method = JDCT_ISLOW;
  info.raw_data_in = raw_planes ? TRUE : FALSE;
  jpeg_start_compress(&info, TRUE);
}

// One row of a component from the one or two rows of pixels that it covers.
void downsample(const PixelRow& upper, const PixelRow& lower, int channel, cuda::Subsampling box,
                std::span<std::uint8_t> out) {
  const std::uint8_t* above = upper.samples(channel);
  const std::uint8_t* below = lower.samples(channel);
  const int step = upper.step(channel);
  if (step == box.x && (box.y == 1 || std::memcmp(above, below, out.size()) == 0)) {
    std::memcpy(out.data(), above, out.size());
    return;
  }
  for (int x = 0; x < static_cast<int>(out.size()); ++x) {
    int sum = 0;
    for (int pixel = x * box.x; pixel < (x + 1) * box.x; ++pixel) {
      const int at = pixel >> (step - 1);
      sum += above[at] + (box.y == 2 ? below[at] : 0);
    }
    out[x] = cuda::box_average(sum, box, x);
  }
}

class CpuEncoder final : public detail::EncoderBackend {
 public:
  void prepare(const detail::EncodeJob& job) override { check_reachable(job.image); }
  void submit(const detail::EncodeJob& job, CudaStream /*stream*/) override { prepare(job); }

  Buffer collect(const detail::EncodeJob& job) override {
    Compressor compressor;
    compressor.info.dest = &destination_;
    if (const auto space = native_rgb_space(job.image)) {
      write_rgb(compressor, job, *space);
    } else {
      write_planes(compressor, job);
    }
    compressor.trap.run([&] { jpeg_finish_compress(&compressor.info); });

    const syntax::Bytes jpeg = destination_.written();
    Buffer buffer = pool_.acquire(jpeg.size()).first(jpeg.size());
    std::ranges::copy(jpeg, buffer.data());
    return buffer;
  }

 private:
  static void write_rgb(Compressor& compressor, const detail::EncodeJob& job, J_COLOR_SPACE space) {
    const cuda::Surface surface = surface_of(job.image);
    compressor.info.in_color_space = space;
    compressor.info.input_components = cuda::traits_of(surface.layout).luma_step;
    compressor.trap.run([&] {
      start_frame(compressor.info, job.frame, false);
      for (int y = 0; y < surface.height; ++y) {
        std::uint8_t* row = surface.channels[0].row(y);
        jpeg_write_scanlines(&compressor.info, &row, 1);
      }
    });
  }

  void write_planes(Compressor& compressor, const detail::EncodeJob& job) {
    const cuda::Surface surface = surface_of(job.image);
    const int chroma_step = cuda::traits_of(surface.layout).chroma.x;
    std::array rows{PixelRow(surface.width, chroma_step), PixelRow(surface.width, chroma_step)};
    strip_.resize(job.frame, 1);
    compressor.info.in_color_space = JCS_YCbCr;
    compressor.info.input_components = 3;
    compressor.trap.run([&] { start_frame(compressor.info, job.frame, true); });

    const int mcu_height = job.frame.mcu_blocks().height * cuda::block_side;
    for (int top = 0; top < surface.height; top += mcu_height) {
      fill_strip(job, surface, top, rows);
      compressor.trap.run(
          [&] { jpeg_write_raw_data(&compressor.info, strip_.mcu_row(0), mcu_height); });
    }
  }

  // Below the picture, each component repeats its own last row.
  void fill_strip(const detail::EncodeJob& job, const cuda::Surface& surface, int top,
                  std::array<PixelRow, 2>& rows) {
    const int group_rows = job.frame.mcu_blocks().height;
    const int last_group = (surface.height - 1) / group_rows;
    const std::size_t padded_width = strip_[0].stride_bytes;
    for (int group = 0; group < cuda::block_side; ++group) {
      for (int at = 0; at < group_rows; ++at) {
        const int y = std::min(top + group * group_rows + at, surface.height - 1);
        rows[at].load(surface, y);
        rows[at].convert(job.color);
        rows[at].extend(static_cast<int>(padded_width));
        std::memcpy(strip_[0].row(group * group_rows + at), rows[at].samples(0), padded_width);
      }
      for (int index = 1; index < job.frame.component_count; ++index) {
        const cuda::SamplePlane& plane = strip_[index];
        if (top / group_rows + group > last_group) {
          std::memcpy(plane.row(group), plane.row(group - 1), plane.stride_bytes);
        } else {
          downsample(rows[0], rows[1], index, job.frame.subsampling(job.frame.components()[index]),
                     {plane.row(group), plane.stride_bytes});
        }
      }
    }
  }

  Destination destination_;
  Planes strip_;
  BufferPool pool_{allocate};
};

}  // namespace

std::unique_ptr<detail::EncoderBackend> make_encoder() { return std::make_unique<CpuEncoder>(); }

}  // namespace gpujpeg::cpu
