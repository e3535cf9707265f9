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
void start_frame(jpeg_compress_struct& info, const detail::EncodeJob& job, bool raw_planes) {
  static constexpr jpeg_scan_info scan_for_each[] = {
      {1, {0}, 0, 63, 0, 0}, {1, {1}, 0, 63, 0, 0}, {1, {2}, 0, 63, 0, 0}};
  info.image_width = job.image.width;
  info.image_height = job.image.height;
  jpeg_set_defaults(&info);
  jpeg_set_colorspace(&info, job.frame.components.size() == 1 ? JCS_GRAYSCALE : JCS_YCbCr);
  for (int index = 0; const syntax::Component& component : job.frame.components) {
    jpeg_component_info& theirs = info.comp_info[index++];
    theirs.h_samp_factor = component.factors.width;
    theirs.v_samp_factor = component.factors.height;
    for (int at = 0; const int step : component.quant) {
      info.quant_tbl_ptrs[theirs.quant_tbl_no]->quantval[cuda::zigzag_to_natural[at++]] = step;
    }
  }
  if (job.scans.size() > 1) {
    info.scan_info = scan_for_each;
    info.num_scans = job.scans.size();
  }
  info.restart_interval = job.scans[0].restart_interval;
  info.optimize_coding = job.optimize_huffman ? TRUE : FALSE;
  info.dct_method = JDCT_ISLOW;
  info.raw_data_in = raw_planes ? TRUE : FALSE;
  jpeg_start_compress(&info, TRUE);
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
      start_frame(compressor.info, job, false);
      for (int y = 0; y < surface.height; ++y) {
        std::uint8_t* row = surface.channels[0].row(y);
        jpeg_write_scanlines(&compressor.info, &row, 1);
      }
    });
  }

  void write_planes(Compressor& compressor, const detail::EncodeJob& job) {
    const cuda::Surface surface = surface_of(job.image);
    const int chroma_step = std::min(cuda::traits_of(surface.layout).chroma.x, 2);
    std::array rows{PixelRow(surface.width, chroma_step), PixelRow(surface.width, chroma_step)};
    strip_.resize(job.frame, 1);
    compressor.info.in_color_space = JCS_YCbCr;
    compressor.info.input_components = 3;
    compressor.trap.run([&] { start_frame(compressor.info, job, true); });

    const int mcu_height = job.frame.mcu_pixels().height;
    for (int top = 0; top < surface.height; top += mcu_height) {
      fill_strip(job, surface, top, rows);
      compressor.trap.run(
          [&] { jpeg_write_raw_data(&compressor.info, strip_.mcu_row(0), mcu_height); });
    }
  }

  // Below the picture, each component repeats its own last row.
  void fill_strip(const detail::EncodeJob& job, const cuda::Surface& surface, int top,
                  std::array<PixelRow, 2>& rows) {
    const int group_rows = job.frame.largest_factors().height;
    const int last_group = (surface.height - 1) / group_rows;
    const std::size_t padded_width = strip_[0].stride_bytes;
    for (int group = 0; group < cuda::block_side; ++group) {
      for (int at = 0; at < group_rows; ++at) {
        const int y = std::min(top + group * group_rows + at, surface.height - 1);
        rows[at].load(surface, y, job.color);
        rows[at].extend(static_cast<int>(padded_width));
        std::memcpy(strip_[0].row(group * group_rows + at), rows[at].samples(0), padded_width);
      }
      for (int index = 1; index < job.frame.components.size(); ++index) {
        const cuda::SamplePlane& plane = strip_[index];
        if (top / group_rows + group > last_group) {
          std::memcpy(plane.row(group), plane.row(group - 1), plane.stride_bytes);
        } else {
          downsample(rows[0], rows[1], index, job.frame.subsampling(index),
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
