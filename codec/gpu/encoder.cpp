#include <algorithm>

#include "codec/buffer_pool.hpp"
#include "codec/failure.hpp"
#include "codec/formats.hpp"
#include "codec/gpu/gpu.hpp"
#include "codec/gpu/queue.hpp"
#include "codec/gpu/staging.hpp"
#include "codec/syntax/writer.hpp"
#include "cuda/encode/encode.hpp"
#include "cuda/thread/quantize.hpp"

namespace gpujpeg::gpu {
namespace {

// All of the task that does not point to memory.
cuda::EncodeTask describe(const detail::EncodeJob& job) {
  const syntax::Frame& frame = job.frame;
  cuda::EncodeTask task{};
  task.color = job.color;
  task.components = frame.component_count;
  task.luma_blocks = {frame.mcu_blocks().width, frame.mcu_blocks().height};
  task.mcus_across = frame.mcus().width;
  task.mcu_count = frame.mcus().area();
  task.interval_mcus = frame.restart_interval != 0 ? frame.restart_interval : task.mcu_count;
  for (int table = 0; table < std::min(frame.component_count, 2); ++table) {
    std::ranges::transform(frame.components()[table].quant, task.quantizers[table],
                           cuda::quantizer_for);
  }
  return task;
}

cuda::CodeTable standard_codes(syntax::TableFor use) {
  return cuda::CodeTable::from(syntax::standard_dc_table(use), syntax::standard_ac_table(use));
}

class CudaEncoder final : public detail::EncoderBackend {
 public:
  explicit CudaEncoder(const Context& context)
      : staging_(context),
        codes_(context, Sizing::steady),
        mailboxes_(context),
        scan_bytes_(context),
        pool_([context](std::size_t bytes) {
          return context.allocate(cuda::MemoryKind::pinned, bytes);
        }),
        queue_(context) {
    const std::array codes{standard_codes(syntax::TableFor::luma),
                           standard_codes(syntax::TableFor::chroma)};
    queue_.run([&](cuda::Stream stream) {
      cuda::copy_async(codes_.reserve(codes.size()), codes.data(), sizeof codes, stream);
    });
  }

  void prepare(const detail::EncodeJob& job) override {
    queue_.use(nullptr);
    queue_.run([&](cuda::Stream stream) {
      staging_.on_device(job.image);
      mailboxes_.next(cuda::mailbox_cells(describe(job)), stream);
    });
    // Two, since the next frame is usually made before the last is released.
    const Buffer first = pool_.acquire(expected_bytes(job.frame));
    const Buffer second = pool_.acquire(expected_bytes(job.frame));
  }

  void submit(const detail::EncodeJob& job, CudaStream stream) override {
    syntax::write_headers(job.frame, headers_);
    queue_.use(stream);
    queue_.start([&](cuda::Stream chosen) {
      const Image source = staging_.on_device(job.image);
      copy_pixels(source, job.image, chosen);
      task_ = describe(job);
      task_.source = surface_of(source);
      launch(expected_bytes(job.frame), chosen);
    });
  }

  Buffer collect(const detail::EncodeJob& /*job*/) override {
    queue_.wait();
    if (*scan_bytes_ > task_.capacity_bytes) {
      queue_.run([&](cuda::Stream stream) { launch(headers_.size() + *scan_bytes_, stream); });
    }
    if (*scan_bytes_ > task_.capacity_bytes) {
      fail(ErrorKind::invalid_argument, "the picture changed while it was being encoded");
    }
    const std::size_t size = headers_.size() + *scan_bytes_;
    recent_bytes_ = std::max(size, recent_bytes_ - recent_bytes_ / 64);
    return std::exchange(output_, {}).first(size);
  }

 private:
  // Room for the worst case would take six times the picture in pinned memory. A frame that
  // outgrows this guess is encoded twice instead.
  std::size_t expected_bytes(const syntax::Frame& frame) const {
    constexpr std::size_t bytes_per_block = 16;
    constexpr std::size_t header_bytes = 1024;
    return std::max(header_bytes + frame.mcus().area() * frame.blocks_per_mcu() * bytes_per_block,
                    recent_bytes_ + recent_bytes_ / 8);
  }

  // The kernel writes straight into the buffer that the caller will get.
  void launch(std::size_t bytes, cuda::Stream stream) {
    output_ = pool_.acquire(bytes);
    task_.scan = std::ranges::copy(headers_, output_.data()).out;
    task_.capacity_bytes = output_.size() - headers_.size();
    task_.scan_bytes = scan_bytes_.get();
    task_.codes = codes_.reserve(2);
    task_.mailboxes = mailboxes_.next(cuda::mailbox_cells(task_), stream);
    cuda::launch_encode(task_, stream);
  }

  Staging staging_;
  Scratch<cuda::CodeTable> codes_;
  MailboxStore mailboxes_;
  Pinned<std::uint64_t> scan_bytes_;
  BufferPool pool_;
  std::size_t recent_bytes_ = 0;  // The largest frame of late.

  std::vector<std::uint8_t> headers_;
  cuda::EncodeTask task_{};
  Buffer output_;
  Queue queue_;
};

}  // namespace

std::unique_ptr<detail::EncoderBackend> make_encoder(const Context& context) {
  return std::make_unique<CudaEncoder>(context);
}

}  // namespace gpujpeg::gpu
