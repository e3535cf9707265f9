// What the elements tell the log and the bus.
#pragma once

#include <gst/gst.h>

#include <exception>
#include <string>

#include "gpujpeg/result.hpp"

GST_DEBUG_CATEGORY_EXTERN(gpujpeg_debug);
#define GST_CAT_DEFAULT gpujpeg_debug

namespace gpujpeg::plugin {

/// Posts "`what`: the cause" as an error of the matching domain. Returns GST_FLOW_ERROR.
GstFlowReturn post_error(GstElement* element, const std::string& what, const Error& error);

void post_exception(GstElement* element, const std::exception& exception) noexcept;

/// Says which caps downstream turned down, which a bare "not negotiated" does not.
void post_refused_caps(GstElement* element, const GstCaps* offered);

/// The flow that a failed negotiation on this source pad stands for.
GstFlowReturn negotiation_failure(GstPad* source);

}  // namespace gpujpeg::plugin
