// The product's kernels, unchanged, as plain C++.
// NOLINTBEGIN(bugprone-suspicious-include)
#include "cuda/decode/conceal.cu"
#include "cuda/decode/convert.cu"
#include "cuda/decode/convert_video.cu"
#include "cuda/decode/input.cu"
#include "cuda/decode/reconstruct.cu"
#include "cuda/decode/scan.cu"
#include "cuda/encode/encode.cu"
#include "cuda/encode/estimate.cu"
#include "cuda/resize/resize.cu"
// NOLINTEND(bugprone-suspicious-include)
