// A CUDA context, kept alive by everything that was made in it.
#pragma once

#include <memory>

#include "cuda/platform/runtime.hpp"
#include "gpujpeg/device.hpp"

namespace gpujpeg::gpu {

class Context {
 public:
  Context(cuda::Context handle, std::shared_ptr<void> owner)
      : handle_(handle), owner_(std::move(owner)) {}

  /// Makes the context current on this thread while it lives.
  class Scope {
   public:
    explicit Scope(const Context& context) { cuda::push_context(context.handle_); }
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope() { cuda::pop_context(); }
  };

  /// A green context has only some of its GPU's.
  int multiprocessors() const {
    const Scope scope(*this);
    return cuda::current_multiprocessors();
  }

  Buffer allocate(cuda::MemoryKind kind, std::size_t bytes) const {
    const Scope scope(*this);
    return {own(cuda::allocate(kind, bytes), [kind](auto* memory) { cuda::release(kind, memory); }),
            bytes};
  }

  /// Shares a resource of this context, which any thread may be the last to let go of.
  template <typename Resource, typename Release>
  std::shared_ptr<Resource> own(Resource* resource, Release release) const {
    return {resource, [context = *this, release](Resource* unused) {
              try {
                const Scope scope(context);
                release(unused);
              } catch (const cuda::DeviceError&) {
                // A context that cannot be entered has taken its resources with it.
              }
            }};
  }

 private:
  cuda::Context handle_;
  std::shared_ptr<void> owner_;
};

}  // namespace gpujpeg::gpu
