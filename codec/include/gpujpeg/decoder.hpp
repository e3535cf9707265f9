// JPEG to pictures, with the pixels of libjpeg-turbo's accurate DCT and smooth upsampling.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>

#include "gpujpeg/device.hpp"
#include "gpujpeg/image.hpp"
#include "gpujpeg/probe.hpp"
#include "gpujpeg/result.hpp"

struct gjc_decoder;

namespace gpujpeg {

/// What to decode of a JPEG. The image must have the size of the result.
struct View {
  /// 1, 2, 4 or 8. Each side is divided by it, and rounded up, as by `djpeg -scale`.
  int scale_denominator = 1;
  /// In pixels of the scaled picture. It must start on a chroma sample of the image's format.
  std::optional<Region> crop{};
};

/// Decodes one frame at a time, for one thread at a time. Decoders share nothing, so several
/// of them keep several frames in flight. After an error the next frame starts afresh.
///
/// The image must have the JPEG's width and height. It may have any format and colour space.
class Decoder {
 public:
  static Result<Decoder> create(const Device& device);

  Decoder(Decoder&&) noexcept;
  Decoder& operator=(Decoder&&) noexcept;
  ~Decoder();  ///< Waits for a frame in flight.

  /// Sets up what decoding into pictures like `image` needs, so that the first frame is as quick
  /// as the rest. Optional. The planes are not looked at.
  Status prepare(const Image& image);

  /// The most that decoding this JPEG makes a new decoder hold, conceal() apart. Nothing is
  /// allocated, and the planes are not looked at.
  Result<MemoryUse> memory_needed(std::span<const std::uint8_t> jpeg, const Image& image) const;

  /// Starts a frame, after the work already on `stream` if one is given. `jpeg` is in host
  /// memory. It, the image and the stream belong to the decoder until collect() returns.
  Status submit(std::span<const std::uint8_t> jpeg, const Image& image,
                CudaStream stream = nullptr);

  /// Waits for the submitted frame. After an error the image's pixels are unspecified.
  Status collect();

  /// submit(), then collect().
  Status decode(std::span<const std::uint8_t> jpeg, const Image& image,
                CudaStream stream = nullptr);

  /// Whether the last frame collected had spare bytes before a restart marker, as some webcams
  /// write. They do no harm. The cpu backend may overlook a few.
  bool had_spare_bytes() const;

  /// For a JPEG that decode() found corrupt or truncated, though probe() accepts it. Decodes the
  /// restart intervals that are whole, and of one that is merely cut short, the MCUs before the
  /// cut. The rest is taken from `previous`, or is grey if that is null. `previous` must be
  /// complete, and like `image` in size and format. Progressive and arithmetic-coded JPEG instead
  /// shows whatever its scans still give. It waits.
  Status conceal(std::span<const std::uint8_t> jpeg, const Image& image, const Image* previous,
                 CudaStream stream = nullptr);

  /// For a JPEG that is already decoded into `image`, but in which some restart intervals are
  /// only filler. Copies their pixels from `previous`, which is as for conceal(), and waits.
  /// Intervals count from 0 in the first scan. Any that the scan does not have are ignored.
  Status patch(std::span<const std::uint8_t> jpeg, std::span<const int> intervals,
               const Image& image, const Image& previous, CudaStream stream = nullptr);

  /// decode(), conceal() and patch() for a scaled or cropped picture.
  Status decode(std::span<const std::uint8_t> jpeg, const View& view, const Image& image,
                CudaStream stream = nullptr);
  Status conceal(std::span<const std::uint8_t> jpeg, const View& view, const Image& image,
                 const Image* previous, CudaStream stream = nullptr);
  Status patch(std::span<const std::uint8_t> jpeg, const View& view, std::span<const int> intervals,
               const Image& image, const Image& previous, CudaStream stream = nullptr);

  /// The same decoder for the C API, which must not release it. Null once moved from.
  gjc_decoder* handle() const;

 private:
  struct State;
  explicit Decoder(std::unique_ptr<State> state);

  std::unique_ptr<State> state_;
};

}  // namespace gpujpeg
