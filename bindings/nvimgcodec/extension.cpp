// Registers our decoders with nvImageCodec, ahead of its own. No exception may reach it.
#include <array>
#include <cstdio>

#include "bindings/nvimgcodec/decoder.hpp"

struct nvimgcodecExtension {  // NOLINT(readability-identifier-naming)
  const nvimgcodecFrameworkDesc_t* framework;
  std::array<nvimgcodecDecoderDesc_t, 2> decoders;
};

namespace gpujpeg::bindings {
namespace {

using Image = const nvimgcodecImageDesc_t*;
using Stream = const nvimgcodecCodeStreamDesc_t*;
using Parameters = const nvimgcodecDecodeParams_t*;

template <bool is_on_gpu>
nvimgcodecStatus_t create_decoder(void* instance, nvimgcodecDecoder_t* decoder,
                                  const nvimgcodecExecutionParams_t* execution,
                                  const char* /*options*/) {
  const nvimgcodecFrameworkDesc_t* framework =
      static_cast<nvimgcodecExtension*>(instance)->framework;
  if (is_on_gpu && execution->device_id < 0) return NVIMGCODEC_STATUS_INVALID_PARAMETER;
  try {
    *decoder = new nvimgcodecDecoder{
        framework, Codec(is_on_gpu ? std::optional(execution->device_id) : std::nullopt)};
    return NVIMGCODEC_STATUS_SUCCESS;
  } catch (const std::exception& error) {
    log(*framework, NVIMGCODEC_DEBUG_MESSAGE_SEVERITY_WARNING, error.what());
    return NVIMGCODEC_STATUS_EXTENSION_NOT_INITIALIZED;
  }
}

nvimgcodecStatus_t destroy_decoder(nvimgcodecDecoder_t decoder) {
  delete decoder;
  return NVIMGCODEC_STATUS_SUCCESS;
}

nvimgcodecProcessingStatus_t check_one(nvimgcodecDecoder_t /*decoder*/, Image image, Stream stream,
                                       Parameters /*parameters*/, int /*thread*/) {
  try {
    return can_decode(*image, *stream);
  } catch (const std::exception&) {
    return NVIMGCODEC_PROCESSING_STATUS_FAIL;
  }
}

nvimgcodecStatus_t decode_batch(nvimgcodecDecoder_t decoder, Image* images, Stream* streams,
                                int count, Parameters parameters, int /*thread*/) {
  std::vector<nvimgcodecProcessingStatus_t> statuses;
  try {
    statuses = decode_images(*decoder, {images, images + count}, {streams, streams + count},
                             parameters->apply_exif_orientation != 0);
  } catch (const std::exception& error) {
    log(*decoder->framework, NVIMGCODEC_DEBUG_MESSAGE_SEVERITY_WARNING, error.what());
  }
  for (int at = 0; at < count; ++at) {
    images[at]->imageReady(images[at]->instance,
                           statuses.empty()
                               ? nvimgcodecProcessingStatus_t{NVIMGCODEC_PROCESSING_STATUS_FAIL}
                               : statuses[at]);
  }
  return NVIMGCODEC_STATUS_SUCCESS;
}

nvimgcodecStatus_t decode_one(nvimgcodecDecoder_t decoder, Image image, Stream stream,
                              Parameters parameters, int thread) {
  return decode_batch(decoder, &image, &stream, 1, parameters, thread);
}

// The CPU takes no batches, so that nvImageCodec spreads the images over its own threads.
template <bool is_on_gpu>
nvimgcodecDecoderDesc_t describe_decoder(nvimgcodecExtension* extension) {
  nvimgcodecDecoderDesc_t description{};
  description.struct_type = NVIMGCODEC_STRUCTURE_TYPE_DECODER_DESC;
  description.struct_size = sizeof description;
  description.instance = extension;
  description.id = is_on_gpu ? "gpujpeg_cuda_decoder" : "gpujpeg_cpu_decoder";
  description.codec = "jpeg";
  description.backend_kind =
      is_on_gpu ? NVIMGCODEC_BACKEND_KIND_GPU_ONLY : NVIMGCODEC_BACKEND_KIND_CPU_ONLY;
  description.create = create_decoder<is_on_gpu>;
  description.destroy = destroy_decoder;
  description.canDecode = check_one;
  description.decode = decode_one;
  description.decodeBatch = is_on_gpu ? decode_batch : nullptr;
  return description;
}

nvimgcodecStatus_t create(void* /*instance*/, nvimgcodecExtension_t* result,
                          const nvimgcodecFrameworkDesc_t* framework) {
  // Its structs change between minor versions, and its loader does not refuse an older extension.
  constexpr int patch_versions = 100;
  if (framework->version / patch_versions != NVIMGCODEC_VER / patch_versions) {
    std::fprintf(stderr, "gpujpeg: this extension was built for nvImageCodec %d.%d\n",
                 NVIMGCODEC_VER_MAJOR, NVIMGCODEC_VER_MINOR);
    return NVIMGCODEC_STATUS_IMPLEMENTATION_UNSUPPORTED;
  }
  auto* const extension = new (std::nothrow) nvimgcodecExtension{framework, {}};
  if (extension == nullptr) return NVIMGCODEC_STATUS_ALLOCATOR_FAILURE;
  extension->decoders = {describe_decoder<true>(extension), describe_decoder<false>(extension)};
  // The lowest goes first. The CPU's follows nvJPEG, which is quicker at what the GPU's passes on.
  const auto& [gpu, cpu] = extension->decoders;
  framework->registerDecoder(framework->instance, &gpu, NVIMGCODEC_PRIORITY_VERY_HIGH - 10);
  framework->registerDecoder(framework->instance, &cpu, NVIMGCODEC_PRIORITY_NORMAL - 10);
  *result = extension;
  return NVIMGCODEC_STATUS_SUCCESS;
}

nvimgcodecStatus_t destroy(nvimgcodecExtension_t extension) {
  for (const nvimgcodecDecoderDesc_t& decoder : extension->decoders)
    extension->framework->unregisterDecoder(extension->framework->instance, &decoder);
  delete extension;
  return NVIMGCODEC_STATUS_SUCCESS;
}

}  // namespace
}  // namespace gpujpeg::bindings

[[gnu::visibility("default")]] nvimgcodecStatus_t nvimgcodecExtensionModuleEntry(
    nvimgcodecExtensionDesc_t* ext_desc) {
  using namespace gpujpeg::bindings;
  if (ext_desc == nullptr || ext_desc->struct_type != NVIMGCODEC_STRUCTURE_TYPE_EXTENSION_DESC ||
      ext_desc->struct_size != sizeof *ext_desc)
    return NVIMGCODEC_STATUS_INVALID_PARAMETER;
  *ext_desc = {ext_desc->struct_type, ext_desc->struct_size, nullptr, nullptr, extension_id,
               NVIMGCODEC_VER,        NVIMGCODEC_VER,        create,  destroy};
  return NVIMGCODEC_STATUS_SUCCESS;
}
