#include "gst/rtp/packet_extras.hpp"

#include "gst/rtp/metas.hpp"

namespace gpujpeg::plugin {
namespace {

struct Extras {
  Owned<GstBuffer> metas;  // An empty buffer that carries them.
  std::uint16_t extension_profile = 0;
  std::vector<std::uint8_t> extension;
};

// The base class adds this meta only to a frame that leaves while a packet is at hand.
void add_sources(GstRTPBuffer* packet, GstBuffer* buffer) {
  const guint32 ssrc = gst_rtp_buffer_get_ssrc(packet);
  GstRTPSourceMeta* meta = gst_buffer_add_rtp_source_meta(buffer, &ssrc, nullptr, 0);
  for (guint8 index = 0; index < gst_rtp_buffer_get_csrc_count(packet); ++index) {
    const guint32 csrc = gst_rtp_buffer_get_csrc(packet, index);
    gst_rtp_source_meta_append_csrc(meta, &csrc, 1);
  }
}

}  // namespace

rtp::HeaderExtension header_extension_of(GstRTPBuffer* packet) {
  guint16 profile = 0;
  gpointer data = nullptr;
  guint words = 0;
  if (!gst_rtp_buffer_get_extension_data(packet, &profile, &data, &words)) return {};
  return {profile, {static_cast<const std::uint8_t*>(data), std::size_t{4} * words}};
}

rtp::Reassembler::Attachment keep_extras(GstRTPBuffer* packet,
                                         const rtp::HeaderExtension& extension,
                                         bool names_sources) {
  const CrossingMetas metas(packet->buffer);
  const bool keeps_metas = names_sources || !metas.empty();
  const bool keeps_extension = extension.has_elements() && ExtensionReader::is_available();
  if (!keeps_metas && !keeps_extension) return nullptr;

  auto extras = std::make_shared<Extras>();
  if (keeps_metas) {
    extras->metas.reset(gst_buffer_new());
    if (names_sources) add_sources(packet, extras->metas.get());
    metas.copy_new_kinds_to(extras->metas.get());
  }
  if (keeps_extension) {
    extras->extension_profile = extension.profile;
    extras->extension.assign(extension.data.begin(), extension.data.end());
  }
  return extras;
}

void add_extras(std::span<const rtp::Reassembler::Attachment> kept, ExtensionReader& reader,
                GstBuffer* frame) {
  for (const rtp::Reassembler::Attachment& each : kept) {
    const auto& extras = *static_cast<const Extras*>(each.get());
    if (extras.metas) CrossingMetas(extras.metas.get()).copy_new_kinds_to(frame);
    reader.read({extras.extension_profile, extras.extension}, frame);
  }
}

}  // namespace gpujpeg::plugin
