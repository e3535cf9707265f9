// Scaling and cropping: how large each component comes out, and which part of it the image holds.
#pragma once

#include <vector>

#include "codec/plan/formats.hpp"
#include "codec/syntax/frame.hpp"
#include "cuda/portable/block_samples.hpp"
#include "gpujpeg/decoder.hpp"

namespace gpujpeg::detail {

/// The part of the scaled picture that a view shows. Fails if the view does not suit that size.
Result<Region> shown_by(const View& view, syntax::Size jpeg_size);

struct ViewPlan {
  struct Component {
    cuda::BlockScale scale;
    cuda::Subsampling subsampling;  ///< Of the scaled picture.
  };

  int scale_denominator = 1;
  syntax::Size size{};  ///< Of the whole picture, scaled.
  Region crop{};        ///< The image, within that.
  syntax::UpToFour<Component> components;

  bool is_cropped() const { return crop.width != size.width || crop.height != size.height; }

  /// The crop, with the samples around it that upsampling draws on. Taken as a picture of its own,
  /// it gives the crop the same pixels as the whole does.
  Region window() const;

  syntax::Size samples(int component) const;
  cuda::Resampling resampling(int component, cuda::Subsampling to) const;

  /// From regions of the JPEG's own pixels to those of an image, which start on whole samples.
  std::vector<Region> in_image(std::span<const Region> regions, PixelFormat format) const;
};

/// Fails if the view does not suit the frame, or the image is not the size that it gives.
Status plan_view(const View& view, const syntax::Frame& frame, bool is_rgb, const Image& image,
                 ViewPlan& plan);

}  // namespace gpujpeg::detail
