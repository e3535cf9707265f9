// Two ways to drive the elements: one alone, buffer by buffer, or a whole pipeline.
#pragma once

#include <gst/check/gstharness.h>

#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "picture.hpp"

namespace gpujpeg::element_tests {

using Strings = std::vector<std::string>;

/// Whatever a launch line describes, with a bus of its own.
class Launched {
 public:
  explicit Launched(const std::string& line);
  Launched(const Launched&) = delete;
  Launched& operator=(const Launched&) = delete;
  ~Launched();

  /// The element of that name, or with no name the whole.
  GstElement* element(const std::string& name = "") const;
  void set(const char* property, const std::string& value) const;
  Owned<GstStructure> stats(const std::string& name = "") const;

  /// False if the change fails.
  bool change_state(GstState state) const;

  /// The texts of all such messages so far.
  Strings warnings() const { return texts(GST_MESSAGE_WARNING); }
  Strings errors() const { return texts(GST_MESSAGE_ERROR); }
  Strings errors_from(const std::string& name) const { return texts(GST_MESSAGE_ERROR, name); }
  int count(GstMessageType type) const { return static_cast<int>(texts(type).size()); }

 protected:
  GstBus* bus() const { return bus_.get(); }

 private:
  struct Message {
    GstMessageType type;
    std::string source;
    std::string text;
  };

  Strings texts(GstMessageType type, const std::string& source = "") const;

  std::shared_ptr<GstElement> root_;
  std::shared_ptr<GstBus> bus_;
  mutable std::mutex mutex_;
  std::vector<Message> messages_;
};

/// One element between two test pads. With one frame in flight, its output is there when push()
/// returns.
class Harness : public Launched {
 public:
  /// `context` is given to the element before it opens.
  Harness(const std::string& line, const std::string& input_caps,
          const std::string& output_caps = "", GstContext* context = nullptr);

  void set_input_caps(const std::string& caps);
  /// Also asks the element to negotiate again.
  void set_output_caps(const std::string& caps);
  /// Changes them at the very end of the element's next negotiation, too late for that frame.
  void change_output_caps_late(const std::string& caps);
  /// Lets `answer` fill in the allocation queries that the element sends downstream.
  void on_allocation_query(std::function<void(GstQuery*)> answer);

  GstFlowReturn push(Owned<GstBuffer> buffer);
  bool push_event(GstEvent* event);
  /// As a seek does.
  void flush();
  /// Its second half: the flush's end, and a new segment.
  void end_flush();
  /// Null if there is no output.
  Owned<GstBuffer> pull();
  /// Requires some, however busy the machine is.
  Owned<GstBuffer> wait_for_output();

  /// These push one frame and require one in return.
  Owned<GstBuffer> process(Owned<GstBuffer> buffer);
  Bytes encode(const Picture& picture) { return bytes_of(process(to_buffer(picture)).get()); }
  Picture decode(const Bytes& jpeg);

  /// Pushes `stream` in chunks and ends it. The pictures are all that came out.
  std::vector<Picture> decode_stream(const Bytes& stream, std::size_t chunk_bytes);

  Owned<GstCaps> output_caps() const;
  /// A field of those caps, as a launch line would write it; empty if it is missing.
  std::string output(const char* field) const;
  Owned<GstCaps> query_caps(const char* pad_name) const;
  Owned<GstQuery> query_allocation(const std::string& caps) const;
  GstHarness* raw() const { return harness_.get(); }

 private:
  std::function<void(GstQuery*)> answer_allocation_;
  std::unique_ptr<GstHarness, void (*)(GstHarness*)> harness_;
};

/// A launch line that ends in a sink of ours, which keeps what arrives.
class Pipeline : public Launched {
 public:
  static constexpr const char* sink = "appsink name=sink sync=false wait-on-eos=false";

  /// The sink is added unless the line has an element of its name.
  explicit Pipeline(const std::string& line);

  /// Plays to the end and requires that to be an EOS.
  void play() const;
  bool reaches_eos() const;
  /// Pauses, and seeks with a flush.
  void seek(double rate, GstClockTime start, GstClockTime stop) const;
  /// These take what has arrived.
  std::vector<Picture> pictures() const;
  std::vector<Bytes> buffers() const;
  std::vector<GstClockTime> times() const;

  Owned<GstCaps> caps_at(const std::string& name, const char* pad_name) const;

 private:
  void drain(const std::function<void(GstSample*)>& visit) const;
};

/// The start of a launch line: moving colour bars, 64x48, ten to a second.
std::string test_video(int frames, const std::string& fields = "");

/// Plays a line that must give no warning.
std::vector<Picture> pictures_from(const std::string& line);

std::string field_of(const GstStructure* structure, const char* field);
guint64 number_in(const Owned<GstStructure>& stats, const char* field);
bool has_cuda_feature(const Owned<GstCaps>& caps);
bool element_exists(const char* name);

/// The first pool or allocator in an allocation query, or null.
Owned<GstBufferPool> pool_in(GstQuery* query);
Owned<GstAllocator> allocator_in(GstQuery* query);

/// Activates the pool as a source would, and takes a buffer.
Owned<GstBuffer> acquire(GstBufferPool* pool);

}  // namespace gpujpeg::element_tests
