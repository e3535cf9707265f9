// Preloaded beside ThreadSanitizer, which sees neither GLib's futexes nor GStreamer's reference
// counts. It tells the sanitizer of the order that they give.
#include <dlfcn.h>
#include <gst/gst.h>

#include <atomic>

#define REAL(function) \
  static const auto real = reinterpret_cast<decltype(&(function))>(dlsym(RTLD_NEXT, #function))

#pragma GCC visibility push(default)

// Not every compiler comes with the header for these.
extern "C" void __tsan_acquire(void* address);  // NOLINT(bugprone-reserved-identifier)
extern "C" void __tsan_release(void* address);  // NOLINT(bugprone-reserved-identifier)

void g_mutex_lock(GMutex* mutex) {
  REAL(g_mutex_lock);
  real(mutex);
  __tsan_acquire(mutex);
}

void g_mutex_unlock(GMutex* mutex) {
  REAL(g_mutex_unlock);
  __tsan_release(mutex);
  real(mutex);
}

void g_cond_wait(GCond* cond, GMutex* mutex) {
  REAL(g_cond_wait);
  __tsan_release(mutex);
  real(cond, mutex);
  __tsan_acquire(mutex);
}

gboolean g_cond_wait_until(GCond* cond, GMutex* mutex, gint64 end_time) {
  REAL(g_cond_wait_until);
  __tsan_release(mutex);
  const gboolean was_signalled = real(cond, mutex, end_time);
  __tsan_acquire(mutex);
  return was_signalled;
}

void g_async_queue_push(GAsyncQueue* queue, gpointer data) {
  REAL(g_async_queue_push);
  __tsan_release(queue);
  real(queue, data);
}

gpointer g_async_queue_try_pop(GAsyncQueue* queue) {
  REAL(g_async_queue_try_pop);
  gpointer data = real(queue);
  __tsan_acquire(queue);
  return data;
}

gpointer g_async_queue_timeout_pop(GAsyncQueue* queue, guint64 timeout) {
  REAL(g_async_queue_timeout_pop);
  gpointer data = real(queue, timeout);
  __tsan_acquire(queue);
  return data;
}

// Whoever lets go last comes after all the others.
void gst_mini_object_unref(GstMiniObject* mini_object) {
  REAL(gst_mini_object_unref);
  __tsan_release(mini_object);
  const std::atomic_ref references(mini_object->refcount);
  for (gint count = references; count > 1;) {
    if (references.compare_exchange_weak(count, count - 1)) return;
  }
  __tsan_acquire(mini_object);
  real(mini_object);
}

#pragma GCC visibility pop
