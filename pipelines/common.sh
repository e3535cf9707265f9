# shellcheck shell=bash disable=SC2034  # The scripts that source this file use its variables.
# What the scripts here share: options, sources, and finding the plugin.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
# An installed copy has its programs beside it, as a finished build has.
[[ ! -x $root/pipelines/gpujpeg-launch ]] || GPUJPEG_BUILD_DIR=$root
build_dir=${GPUJPEG_BUILD_DIR:-$root/build}

backend=auto
bitrate=0
fps=60
frames=
mtu=1400
port=5004
quality=85
size=1080p
source=

cuda_caps='video/x-raw(memory:CUDAMemory)'

say() { echo "${0##*/}: $*" >&2; }

die() {
  say "$@"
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
        die "--size must be 720p, 1080p, 4K, 8K or WxH up to 9999x9999, not '$size'"
      width=${BASH_REMATCH[1]} height=${BASH_REMATCH[2]}
      ;;
  esac
  socket_bytes=$((2 * width * height > 4194304 ? 2 * width * height : 4194304))
}

# parse_options 'NAME...' ARGUMENT...
# Sets the variable NAME from --NAME VALUE or --NAME=VALUE. A NAME that ends in ? takes no value,
# and is set to yes. The rest goes into operands.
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
        if [[ $names == *" $name? "* ]]; then
          printf -v "$name" yes
          shift
          continue
        fi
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
  [[ -z $frames ]] || check_number frames 1 999999999
  check_number bitrate 0 999999999
  check_number fps 1 1000
  check_number mtu 256 65000
  check_number port 1 65535
  check_number quality 0 100
  parse_size
  encoder=(gpujpegenc name=encoder "backend=$backend" "quality=$quality")
  ((bitrate == 0)) || encoder+=("bitrate=$bitrate")
}

is_multicast() { [[ $1 =~ ^(22[4-9]|23[0-9])(\.[0-9]+){3}$ || ${1,,} =~ ^ff[0-9a-f]{2}: ]]; }

# check_interface ADDRESS
# GStreamer would go on without a word, on another interface.
check_interface() {
  [[ -n ${interface-} ]] || return 0
  is_multicast "$1" || die "--interface is for multicast, and $1 is not a multicast group"
  grep -q "^ *$interface:" /proc/net/dev || die "there is no network interface $interface"
}

# Prints a path as a property's value in a launch line. The programs escape its spaces.
# With ./ before it, no name is taken for a quoted string or for NULL.
escape_path() {
  local path=$1 special
  [[ $path == /* ]] || path=./$path
  for special in \\ \" \' $'\t'; do path=${path//"$special"/"\\$special"}; done
  printf %s "$path"
}

# A run that ends before its first frame leaves an empty file, which may be used again.
check_new_file() { [[ ! -s $1 ]] || die "$1 exists already; remove it or choose another name"; }

# GPUJPEG_BUILD_DIR names a finished build. With it, nothing is installed or built.
is_prebuilt() { [[ -n ${GPUJPEG_BUILD_DIR-} ]]; }

need_packages() { is_prebuilt || "$root/tools/install-packages" "$@"; }

is_picture() { [[ ${1,,} =~ \.(png|jpe?g)$ ]]; }

# describe_source CAPS [LIVE]
# Sets video to the start of a pipeline: $source with those caps, at the chosen size and frame rate.
# If LIVE is true, a pattern or a picture comes in real time, as from a camera.
describe_source() {
  local caps=$1,width=$width,height=$height,framerate=$fps/1,pixel-aspect-ratio=1/1
  local fit=(videoconvert ! videoscale) live=is-live=${2:-false}
  if [[ -z $source ]]; then
    video=(videotestsrc horizontal-speed=4 "$live")
  elif is_picture "$source"; then
    video=(filesrc "location=$(escape_path "$source")" ! decodebin ! "${fit[@]}" ! imagefreeze "$live")
  else
    if [[ -c $source ]]; then
      video=(v4l2src "device=$(escape_path "$source")")
    else
      video=(filesrc "location=$(escape_path "$source")")
      need_packages gstreamer1.0-libav gstreamer1.0-plugins-bad
    fi
    video+=(! decodebin ! "${fit[@]}" ! videorate skip-to-first=true)
  fi
  video+=(! "$caps")
}

# use_build [OPTION OF tools/build]...
# shellcheck disable=SC2120
use_build() {
  is_prebuilt || "$root/tools/build" "$@"
  export GST_PLUGIN_PATH=$build_dir/gst${GST_PLUGIN_PATH:+:$GST_PLUGIN_PATH}
}

has_element() { gst-inspect-1.0 --exists "$1"; }

# Whether this machine and this build can put frames into CUDA memory.
has_cuda_memory() {
  gst-launch-1.0 videotestsrc num-buffers=1 ! gpujpegenc backend=cpu ! gpujpegdec backend=cuda \
    ! "$cuda_caps" ! fakesink &>/dev/null
}

# fall_back WHAT-IS-MISSING WHAT-HAPPENS-INSTEAD
fall_back() {
  [[ $backend != cuda ]] || die "$1, and --backend cuda allows no fallback"
  say "$1, so $2"
}

# Runs a pipeline as gst-launch-1.0 would, with a line of figures each second.
# It ends after $frames frames, if that is set.
launch() {
  exec -a "${0##*/}" "$build_dir/pipelines/gpujpeg-launch" ${frames:+--frames "$frames"} "$@"
}
