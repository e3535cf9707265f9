project('gst-gpujpeg', 'cpp',
  version: '0.1.0',
  license: 'BSD-2-Clause',
  meson_version: '>= 0.61',
  default_options: ['cpp_std=c++20', 'buildtype=release', 'warning_level=2'],
)

cpp = meson.get_compiler('cpp')
add_project_arguments(
  cpp.get_supported_arguments('-Wshadow', '-Wno-unknown-pragmas', '-fvisibility=hidden'),
  language: 'cpp',
)
project_root = include_directories('.')

subdir('cuda')
subdir('codec')
subdir('gst')
subdir('pipelines')
subdir('tools')
subdir('tests')

summary('Backends', have_cuda ? 'cuda and cpu' : 'cpu only')
if not have_cuda and not get_option('cuda').disabled()
  warning('nvcc was not found, so this build is CPU-only. For the cuda backend, install the',
          'CUDA Toolkit (https://developer.nvidia.com/cuda-downloads) and build again.')
endif
