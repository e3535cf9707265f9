# shellcheck shell=bash disable=SC2034  # The scripts that source this file use its variables.
# What demo, send and receive share: options, sources, and finding the plugin.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build_dir=${GPUJPEG_BUILD_DIR:-$root/build}

backend=auto
fps=60
mtu=1400
port=5004
quality=85
size=1080p
source=

die() {
  echo "${0##*/}: $*" >&2
  exit 2
}

# check_number NAME MIN MAX
check_number() {
  if ! [[ ${!1} =~ ^(0|[1-9][0-9]{0,8})$ ]] || ((${!1} < $2 || ${!1} > $3)); then
    die "--$1 must be a whole number from $2 to $3, not '${!1}'"
  fi
}

# Sets width and height, and socket_bytes to hold the bursts of several frames.
parse_size() {
  case $size in
    720p) width=1280 height=720 ;;
    1080p) width=1920 height=1080 ;;
    4K | 4k) width=3840 height=2160 ;;
    8K | 8k) width=7680 height=4320 ;;
    *)
      [[ $size =~ ^([1-9][0-9]{0,3})x([1-9][0-9]{0,3})$ ]] ||
        die "--size must be 720p, 1080p, 4K, 8K or WxH up to 9992x9992, not '$size'"
      width=${BASH_REMATCH[1]} height=${BASH_REMATCH[2]}
      ;;
  esac
  ((width % 8 == 0 && height % 8 == 0)) || die "RTP/JPEG needs a size in multiples of 8, not $size"
  socket_bytes=$((2 * width * height > 4194304 ? 2 * width * height : 4194304))
}

# parse_options 'NAME...' ARGUMENT...
# Sets the variable NAME from --NAME VALUE or --NAME=VALUE. The rest goes into operands.
parse_options() {
  local names=" $1 " name
  shift
  operands=()
  while (($#)); do
    case $1 in
      -h | --help) usage && exit 0 ;;
      --*=*) set -- "${1%%=*}" "${1#*=}" "${@:2}" ;;
      -*)
        name=${1#--}
        [[ $names == *" $name "* ]] || die "unknown option $1; see --help"
        (($# > 1)) || die "$1 needs a value"
        printf -v "$name" %s "$2"
        shift 2
        ;;
      *) operands+=("$1") && shift ;;
    esac
  done
  [[ $backend =~ ^(auto|cuda|cpu)$ ]] || die "--backend must be auto, cuda or cpu, not '$backend'"
  [[ -z $source || -r $source && ! -d $source ]] || die "cannot read the file or camera $source"
  [[ -z ${frames-} ]] || check_number frames 1 999999999
  check_number fps 1 1000
  check_number mtu 256 65000
  check_number port 1 65535
  check_number quality 0 100
  parse_size
}

# GPUJPEG_BUILD_DIR names a finished build. With it, nothing is installed or built.
is_prebuilt() { [[ -n ${GPUJPEG_BUILD_DIR-} ]]; }

need_packages() { is_prebuilt || "$root/tools/install-packages" "$@"; }

# describe_source CAPS
# Sets video to the start of a pipeline: $source with those caps, at the chosen size and frame rate.
describe_source() {
  local caps=$1,width=$width,height=$height,framerate=$fps/1,pixel-aspect-ratio=1/1
  local fit=(videoconvert ! videoscale)
  case ${source,,} in
    '') video=(videotestsrc horizontal-speed=4 ! "$caps") ;;
    *.png | *.jpg | *.jpeg)
      video=(filesrc "location=$source" ! decodebin ! "${fit[@]}" ! imagefreeze ! "$caps")
      ;;
    *)
      if [[ -c $source ]]; then
        video=(v4l2src "device=$source")
      else
        video=(filesrc "location=$source")
        need_packages gstreamer1.0-libav gstreamer1.0-plugins-bad
      fi
      video+=(! decodebin ! "${fit[@]}" ! videorate skip-to-first=true ! "$caps")
      ;;
  esac
}

use_build() {
  is_prebuilt || "$root/tools/build"
  export GST_PLUGIN_PATH=$build_dir/gst${GST_PLUGIN_PATH:+:$GST_PLUGIN_PATH}
}

# An installed plugin will do.
use_plugin() {
  if is_prebuilt || ! gst-inspect-1.0 --exists gpujpegenc 2>/dev/null; then use_build; fi
}
