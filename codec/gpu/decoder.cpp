#include <algorithm>

#include "codec/formats.hpp"
#include "codec/gpu/entropy.hpp"
#include "codec/gpu/gpu.hpp"
#include "codec/gpu/queue.hpp"
#include "codec/gpu/staging.hpp"
#include "cuda/decode/convert.hpp"
#include "cuda/decode/reconstruct.hpp"

namespace gpujpeg::gpu {
namespace {

// Whether the target's planes are the JPEG's own, so that blocks can go straight into them.
bool takes_samples_as_they_are(const detail::DecodeJob& job, const cuda::LayoutTraits& traits) {
  const syntax::Frame& frame = job.parsed.frame;
  if (job.color.kind != cuda::ColorTransform::Kind::identity) return false;
  if (traits.channels > frame.component_count) return false;
  for (int index = 0; index < traits.channels; ++index) {
    const cuda::Subsampling own = frame.subsampling(frame.components()[index]);
    if (traits.step(index) != 1 || traits.subsampling(index) != own) return false;
  }
  return true;
}

// All of the task but where its planes are.
cuda::ReconstructTask describe(const syntax::Frame& frame, const cuda::ScanTask& scan, int wanted) {
  cuda::ReconstructTask task{};
  task.component_count = std::min(frame.component_count, wanted);
  task.mcus_across = frame.mcus().width;
  for (int index = 0, first_in_mcu = 0; index < task.component_count; ++index) {
    const syntax::Component& component = frame.components()[index];
    auto& out = task.components[index];
    out.plane.width = frame.samples(component).width;
    out.plane.height = frame.samples(component).height;
    out.mcu_blocks = {component.blocks_per_mcu.width, component.blocks_per_mcu.height};
    out.first_in_mcu = first_in_mcu;
    out.pair = scan.pairs_by_block >> 2 * first_in_mcu & 3;
    std::ranges::copy(component.quant, out.quant);
    first_in_mcu += component.blocks_per_mcu.area();
  }
  return task;
}

class CudaDecoder final : public detail::DecoderBackend {
 public:
  explicit CudaDecoder(const Context& context)
      : indexer_(context), planes_(context, Sizing::steady), staging_(context), queue_(context) {}

  void submit(const detail::DecodeJob& job, CudaStream stream) override {
    queue_.use(stream);
    start(job);
  }

  void collect(const detail::DecodeJob& job) override {
    for (queue_.wait(); indexer_.needs_another_try(); queue_.wait()) start(job);
  }

 private:
  void start(const detail::DecodeJob& job) {
    queue_.start([&](cuda::Stream stream) {
      const Image target = staging_.on_device(job.image);
      make_pixels(job, indexer_.start(job.parsed, stream), surface_of(target), stream);
      copy_pixels(job.image, target, stream);
    });
  }

  void make_pixels(const detail::DecodeJob& job, const cuda::ScanTask& scan,
                   const cuda::Surface& target, cuda::Stream stream) {
    const syntax::Frame& frame = job.parsed.frame;
    const auto traits = cuda::traits_of(target.layout);
    cuda::ReconstructTask task = describe(frame, scan, traits.channels);
    const std::span components(task.components, task.component_count);

    if (takes_samples_as_they_are(job, traits)) {
      for (const cuda::Channel* channel = target.channels; auto& component : components) {
        component.plane.data = channel->plane;
        component.plane.stride_bytes = channel++->stride_bytes;
      }
      return cuda::launch_reconstruct(scan, task, stream);
    }

    place_in_scratch(components);
    cuda::launch_reconstruct(scan, task, stream);
    cuda::ConvertTask convert{{}, job.color, target};
    for (int index = 0; index < task.component_count; ++index) {
      const cuda::Subsampling own = frame.subsampling(frame.components()[index]);
      convert.sources[index] = {components[index].plane,
                                cuda::Resampling::between(own, traits.subsampling(index))};
    }
    cuda::launch_convert(convert, stream);
  }

  void place_in_scratch(std::span<cuda::ReconstructTask::Component> components) {
    std::size_t bytes = 0;
    for (auto& component : components) {
      component.plane.stride_bytes = cuda::round_up(component.plane.width, 32);
      bytes += component.plane.stride_bytes * component.plane.height;
    }
    std::uint8_t* next = planes_.reserve(bytes);
    for (auto& component : components) {
      component.plane.data = next;
      next += component.plane.stride_bytes * component.plane.height;
    }
  }

  ScanIndexer indexer_;
  Scratch<std::uint8_t> planes_;
  Staging staging_;
  Queue queue_;
};

}  // namespace

std::unique_ptr<detail::DecoderBackend> make_decoder(const Context& context) {
  return std::make_unique<CudaDecoder>(context);
}

}  // namespace gpujpeg::gpu
