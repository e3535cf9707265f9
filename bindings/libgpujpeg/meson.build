# The tests build it in any case. It is installed only on request, since it would shadow GPUJPEG's.
is_wanted = get_option('libgpujpeg')
assert(have_cuda or not is_wanted, 'libgpujpeg needs the CUDA Toolkit')
compatible_library = disabler()
if not have_cuda or (not is_wanted and not has_tests)
  subdir_done()
endif
assert(not (is_wanted and is_disabler(console_formats)), 'libgpujpeg needs -Dconsole=enabled')

compatible_version = '0.27.13'
compatible_includes = include_directories('include')
compatible_library = shared_library('gpujpeg',
  'decoder.cpp',
  'device.cpp',
  'encoder.cpp',
  'files.cpp',
  'image_info.cpp',
  'opengl.cpp',
  'parameters.cpp',
  'picture.cpp',
  'staging.cpp',
  cpp_args: '-fno-lto',  # That could part the .symver directives from their functions.
  include_directories: [project_root, compatible_includes],
  implicit_include_directories: false,
  link_with: console_formats,
  dependencies: [codec_dep, cudart_dep, dependency('epoxy', required: is_wanted, disabler: true)],
  link_args: ['-Wl,--version-script=' + meson.current_source_dir() / 'exports.map',
              '-Wl,--gc-sections', has_private_runtime ? ['-static-libstdc++', '-static-libgcc'] : []],
  link_depends: 'exports.map',
  soversion: '0',
  build_by_default: is_wanted,
  install: is_wanted,
)
if not is_wanted
  subdir_done()
endif

install_subdir('include/libgpujpeg', install_dir: get_option('includedir'))
import('pkgconfig').generate(compatible_library,
  name: 'libgpujpeg',
  filebase: 'libgpujpeg',
  version: compatible_version,
  description: 'GPUJPEG\'s interface, over the codec of gst-gpujpeg',
)
configure_file(input: 'GPUJPEGConfig.cmake.in', output: 'GPUJPEGConfig.cmake',
  configuration: {
    'libdir': get_option('prefix') / get_option('libdir'),
    'includedir': get_option('prefix') / get_option('includedir'),
  },
  install_dir: cmake_dir / 'GPUJPEG',
)
