// How a sink tells the encoder that it wants interlaced video as a JPEG for each field.
#pragma once

#include "gst/common/handles.hpp"

namespace gpujpeg::plugin {

inline constexpr const char* fields_query_name = "GstGpuJpegFields";

/// An element that wants fields only has to return TRUE for it.
inline bool is_fields_query(GstQuery* query) {
  const GstStructure* structure = gst_query_get_structure(query);
  return structure && gst_structure_has_name(structure, fields_query_name);
}

inline bool peer_wants_fields(GstPad* source) {
  const Owned<GstQuery> query(
      gst_query_new_custom(GST_QUERY_CUSTOM, gst_structure_new_empty(fields_query_name)));
  return gst_pad_peer_query(source, query.get());
}

}  // namespace gpujpeg::plugin
