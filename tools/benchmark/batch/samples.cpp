#include "tools/benchmark/batch/samples.hpp"

#include <strings.h>

#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <fstream>

#include "tools/benchmark/batch/snapshots.hpp"
#include "tools/benchmark/libjpeg.hpp"
#include "tools/benchmark/lineup.hpp"
#include "tools/benchmark/parallel.hpp"

namespace gpujpeg::benchmark {
namespace {

namespace fs = std::filesystem;

constexpr int default_count = 1000;

/// Throws unless both we and libjpeg-turbo take the JPEG as it is.
Sample sample_of(std::vector<std::uint8_t> jpeg) {
  const JpegInfo info = must(probe(jpeg));
  Sample sample{std::move(jpeg), info, {}};
  sample.rgb.resize(packed_size(PixelFormat::rgb, info.width, info.height));
  LibjpegDecoder decoder;
  decoder.decode(sample.jpeg, sample.image_at(sample.rgb.data()));
  if (decoder.warned()) throw std::runtime_error("libjpeg-turbo finds it damaged");
  return sample;
}

std::vector<Sample> make_samples(const BatchOptions& options) {
  const Picture scene =
      options.source_path.empty() ? dead_leaves(options.seed) : read_png(options.source_path);
  std::vector<Sample> samples(options.count.value_or(default_count));
  for_each_index(samples.size(), [&](std::size_t index) {
    samples[index] = sample_of(snapshot(scene, options.seed, static_cast<int>(index)));
  });
  return samples;
}

std::vector<fs::path> jpegs_in(const fs::path& folder) {
  std::vector<fs::path> paths;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
    const std::string extension = entry.path().extension();
    const auto is = [&](const char* name) { return strcasecmp(extension.c_str(), name) == 0; };
    if (entry.is_regular_file() && (is(".jpg") || is(".jpeg"))) paths.push_back(entry.path());
  }
  std::ranges::sort(paths);
  return paths;
}

std::vector<std::uint8_t> contents_of(const fs::path& path) {
  std::vector<std::uint8_t> bytes(fs::file_size(path));
  std::ifstream file(path, std::ios::binary);
  if (!file.read(reinterpret_cast<char*>(bytes.data()), std::ssize(bytes))) {
    throw std::runtime_error("it cannot be read");
  }
  return bytes;
}

std::vector<Sample> read_samples(const BatchOptions& options) {
  const std::vector<fs::path> paths = jpegs_in(options.source_path);
  const std::size_t count = options.count.value_or(default_count);
  std::vector<Sample> samples(std::min(count, paths.size()));
  for_each_index(samples.size(), [&](std::size_t index) {
    try {
      samples[index] = sample_of(contents_of(paths[index]));
    } catch (const std::runtime_error& error) {
      std::printf("%s is left out: %s\n", paths[index].c_str(), error.what());
    }
  });
  std::erase_if(samples, [](const Sample& sample) { return sample.jpeg.empty(); });
  if (samples.empty()) throw std::runtime_error(options.source_path + " has no JPEG to use");
  for (std::size_t index = 0; options.count && samples.size() < count; ++index) {
    samples.push_back(samples[index]);
  }
  return samples;
}

void save(std::span<const Sample> samples, const fs::path& folder) {
  fs::create_directories(folder);
  for_each_index(samples.size(), [&](std::size_t index) {
    const std::string number = std::to_string(index);
    const fs::path path = folder / (std::string(6 - number.size(), '0') + number + ".jpg");
    const std::vector<std::uint8_t>& jpeg = samples[index].jpeg;
    std::ofstream file(path, std::ios::binary);
    if (!file.write(reinterpret_cast<const char*>(jpeg.data()), std::ssize(jpeg)).flush()) {
      throw std::runtime_error("cannot write " + path.string());
    }
  });
}

void describe(std::span<const Sample> samples) {
  double bytes = 0;
  double pixels = 0;
  for (const Sample& sample : samples) {
    bytes += sample.jpeg.size();
    pixels += 1.0 * sample.info.width * sample.info.height;
  }
  const auto with = [&](Sampling sampling) {
    return std::ranges::count_if(
        samples, [&](const Sample& sample) { return sample.info.sampling == sampling; });
  };
  std::printf(
      "%zu JPEGs, on average %.1f kB and %.0f pixels: %td in 4:4:4, %td in 4:2:0, %td grey\n",
      samples.size(), bytes / 1000 / samples.size(), pixels / samples.size(),
      with(Sampling::yuv444), with(Sampling::yuv420), with(Sampling::gray));
}

}  // namespace

std::vector<Sample> gather_samples(const BatchOptions& options) {
  std::vector<Sample> samples =
      fs::is_directory(options.source_path) ? read_samples(options) : make_samples(options);
  if (!options.save_path.empty()) save(samples, options.save_path);
  describe(samples);
  return samples;
}

Canvas::Canvas(const Device& device, std::span<const Sample> samples) : device_(device) {
  const auto room_for = [](const Sample& sample) { return (sample.rgb.size() + 255) / 256 * 256; };
  std::size_t bytes = 0;
  for (const Sample& sample : samples) bytes += room_for(sample);
  memory_ = must(device.allocate(own_memory(device), bytes));
  for (std::uint8_t* next = memory_.data(); const Sample& sample : samples) {
    images_.push_back(sample.image_at(next, own_memory(device)));
    next += room_for(sample);
  }
}

void Canvas::write(std::size_t index, std::span<const std::uint8_t> rgb) const {
  must(device_.copy(images_[index].planes[0].data, rgb.data(), rgb.size()));
}

std::vector<std::uint8_t> Canvas::read(std::size_t index) const {
  const Image& image = images_[index];
  std::vector<std::uint8_t> rgb(packed_size(image.format, image.width, image.height));
  must(device_.copy(rgb.data(), image.planes[0].data, rgb.size()));
  return rgb;
}

void Canvas::wipe() const {
  // Each copy doubles what is wiped, so next to nothing crosses the bus.
  constexpr std::uint8_t filler = 0x5a;
  must(device_.copy(memory_.data(), &filler, 1));
  for (std::size_t done = 1; done < memory_.size(); done *= 2) {
    must(
        device_.copy(memory_.data() + done, memory_.data(), std::min(done, memory_.size() - done)));
  }
}

}  // namespace gpujpeg::benchmark
