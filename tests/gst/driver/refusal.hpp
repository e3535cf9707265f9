#pragma once

/// Defines an entry point that answers CUDA_ERROR_NOT_SUPPORTED, whatever its arguments.
#define REFUSE(name) \
  extern "C" [[gnu::visibility("default")]] int name() { return 801; }
