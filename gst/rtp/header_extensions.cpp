#include "gst/rtp/header_extensions.hpp"

#include <dlfcn.h>

#include <algorithm>

#include "gst/common/messages.hpp"

namespace gpujpeg::plugin {
namespace {

// It is looked up at run time, because a plugin built against 1.22 also loads into later versions.
using SetAggregation = void(GstRTPBaseDepayload*, gboolean);
SetAggregation* set_aggregation() {
  static auto* const function = reinterpret_cast<SetAggregation*>(
      dlsym(RTLD_DEFAULT, "gst_rtp_base_depayload_set_aggregate_hdrext_enabled"));
  return function;
}

}  // namespace

bool ExtensionReader::is_available() { return set_aggregation() != nullptr; }

const std::vector<ExtensionReader::Extension>& ExtensionReader::extensions() {
  if (extensions_) return *extensions_;
  extensions_.emplace();
  g_auto(GValue) array = G_VALUE_INIT;
  g_object_get_property(G_OBJECT(base_), "extensions", g_value_init(&array, GST_TYPE_ARRAY));
  for (guint index = 0; index < gst_value_array_get_size(&array); ++index) {
    gpointer object = g_value_dup_object(gst_value_array_get_value(&array, index));
    extensions_->push_back(Extension(GST_RTP_HEADER_EXTENSION(object), gst_object_unref));
  }
  return *extensions_;
}

void ExtensionReader::read(const rtp::HeaderExtension& extension, GstBuffer* frame) {
  const GstRTPHeaderExtensionFlags form =
      extension.profile == rtp::HeaderExtension::one_byte_profile
          ? GST_RTP_HEADER_EXTENSION_ONE_BYTE
          : GST_RTP_HEADER_EXTENSION_TWO_BYTE;
  extension.for_each_element([&](guint id, std::span<const std::uint8_t> data) {
    const auto found = std::ranges::find(extensions(), id, [](const Extension& each) {
      return gst_rtp_header_extension_get_id(each.get());
    });
    if (found == extensions().end()) return;
    if (!gst_rtp_header_extension_read(found->get(), form, data.data(), data.size(), frame)) {
      GST_LOG_OBJECT(base_, "Header extension %u could not be read", id);
    }
    wants_new_caps_ |= gst_rtp_header_extension_wants_update_non_rtp_src_caps(found->get()) != 0;
  });
}

bool ExtensionReader::update(GstCaps* caps) {
  for (const Extension& extension : extensions()) {
    if (gst_rtp_header_extension_update_non_rtp_src_caps(extension.get(), caps)) continue;
    GST_ELEMENT_ERROR(
        base_, STREAM, DECODE,
        ("The RTP header extension %s could not update the caps", GST_OBJECT_NAME(extension.get())),
        (nullptr));
    return false;
  }
  return true;
}

// While the base class aggregates, it reads only its list. That stays empty, since it never
// aggregates at the time when it takes a packet in.
void ExtensionReader::push(GstRTPBaseDepayload* base, Owned<GstBuffer> frame) {
  if (is_available()) set_aggregation()(base, TRUE);
  gst_rtp_base_depayload_push(base, frame.release());
  if (is_available()) set_aggregation()(base, FALSE);
}

}  // namespace gpujpeg::plugin
