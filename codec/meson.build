libjpeg_dep = dependency('libjpeg')
codec_includes = include_directories('include')

# Everything but the cuda backend, which the tests build a second time for the emulator.
portable_sources = files(
  'buffer_pool.cpp',
  'color.cpp',
  'cpu/decoder.cpp',
  'cpu/device.cpp',
  'cpu/encoder.cpp',
  'cpu/libjpeg.cpp',
  'cpu/rows.cpp',
  'decoder.cpp',
  'device.cpp',
  'encoder.cpp',
  'formats.cpp',
  'syntax/parser.cpp',
  'syntax/segments.cpp',
  'syntax/tables.cpp',
  'syntax/writer.cpp',
)

codec_library = static_library('gpujpeg-codec',
  portable_sources,
  files('gpu/absent.cpp'),
  include_directories: [project_root, codec_includes],
  implicit_include_directories: false,
  dependencies: [libjpeg_dep, cudart_dep],
  pic: true,
)
codec_dep = declare_dependency(link_with: codec_library, include_directories: codec_includes)
