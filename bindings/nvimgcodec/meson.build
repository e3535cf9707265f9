assert(have_cuda, 'The nvImageCodec extension needs the CUDA Toolkit, whose headers nvimgcodec.h includes')

# nvImageCodec tries to load every file of a folder, so this is installed in one of its own.
nvimgcodec_extension = shared_module('gpujpeg_ext', 'decoder.cpp', 'extension.cpp',
  cpp_args: '-isystem' + get_option('nvimgcodec'),
  include_directories: project_root,
  link_with: bindings_library,
  link_args: '-Wl,--exclude-libs,ALL',
  dependencies: [codec_dep, cuda_headers_dep],
  install: true,
  install_dir: get_option('libdir') / 'gpujpeg/nvimgcodec',
)
