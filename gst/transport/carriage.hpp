// Which type of payload can carry a JPEG, and whether a frame is one JPEG or two fields.
#pragma once

#include "codec/syntax/parser.hpp"
#include "gst/transport/headers.hpp"

namespace gpujpeg::rtp {

/// For a grey frame, those of chroma are the same as luma's.
QuantTables tables_of(const syntax::Frame& frame);

/// One of RFC 2435's own types if a receiver would rebuild headers that mean the same. Anything
/// else needs a dynamic type, or is refused. Q is left for the caller.
Result<Format> format_of(const syntax::ParsedJpeg& jpeg, bool may_be_dynamic);

/// Up to its EOI, or as far as it makes sense.
std::size_t file_bytes(Bytes jpeg);

/// The JPEG that starts `rest`, if it has about this size. Otherwise it is empty.
Bytes second_field_in(Bytes rest, PictureSize first);

/// For a frame of these two JPEGs: what was told of it, completed by their own marks.
Result<Interlacing> interlacing_of(Bytes first, Bytes second, Interlacing told);

}  // namespace gpujpeg::rtp
