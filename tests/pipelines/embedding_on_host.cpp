// In the place of the example's kernels, for the stand-in driver, whose memory is the host's.
// It lets the example's handling of contexts, pools and strides run with no GPU.
#include "pipelines/embedding/kernels.hpp"

namespace {

template <typename Visit>
void visit_samples(const Canvas& canvas, int frame, Visit visit) {
  for (int y = 0; y < canvas.height; ++y) {
    for (int x = 0; x < canvas.width; ++x) {
      for (int channel = 0; channel < 3; ++channel) {
        visit(canvas.pixels[y * canvas.stride_bytes + 4 * x + channel],
              scene(x, y, channel, frame));
      }
    }
  }
}

}  // namespace

void draw(const Canvas& canvas, int frame) {
  visit_samples(canvas, frame, [](std::uint8_t& sample, int value) { sample = value; });
}

double mean_squared_error(const Canvas& canvas, int frame) {
  double squares = 0;
  visit_samples(canvas, frame,
                [&](int sample, int value) { squares += (sample - value) * (sample - value); });
  return squares / (3.0 * canvas.width * canvas.height);
}
