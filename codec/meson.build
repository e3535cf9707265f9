libjpeg_dep = dependency('libjpeg')
codec_includes = include_directories('include')

portable_sources = files(
  'buffer_pool.cpp',
  'color.cpp',
  'cpu/convert.cpp',
  'cpu/decoder.cpp',
  'cpu/device.cpp',
  'cpu/encoder.cpp',
  'cpu/libjpeg.cpp',
  'cpu/read_coefficients.cpp',
  'cpu/rows.cpp',
  'decoder.cpp',
  'device.cpp',
  'encoder.cpp',
  'formats.cpp',
  'rtp/fragments.cpp',
  'rtp/headers.cpp',
  'rtp/packetizer.cpp',
  'rtp/reassembler.cpp',
  'salvage/intervals.cpp',
  'salvage/salvage.cpp',
  'splitter.cpp',
  'syntax/color_hints.cpp',
  'syntax/optimal_table.cpp',
  'syntax/parser.cpp',
  'syntax/segments.cpp',
  'syntax/tables.cpp',
  'syntax/writer.cpp',
)
gpu_sources = files(
  'gpu/code_book.cpp',
  'gpu/decoder.cpp',
  'gpu/device.cpp',
  'gpu/encoder.cpp',
  'gpu/queue.cpp',
  'gpu/scan_decoder.cpp',
  'gpu/staging.cpp',
  'gpu/table_cache.cpp',
)

codec_library = static_library('gpujpeg-codec',
  portable_sources,
  have_cuda ? [gpu_sources, cuda_sources] : files('gpu/absent.cpp'),
  include_directories: [project_root, codec_includes],
  implicit_include_directories: false,
  dependencies: [libjpeg_dep, cudart_dep],
  pic: true,
)
codec_dep = declare_dependency(link_with: codec_library, include_directories: codec_includes)
