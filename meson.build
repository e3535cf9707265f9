project('gst-gpujpeg', 'c', 'cpp',
  version: '1.0.0',
  license: 'BSD-2-Clause',
  meson_version: '>= 0.61',
  default_options: ['cpp_std=c++20', 'buildtype=release', 'warning_level=2'],
)

cpp = meson.get_compiler('cpp')
add_project_arguments(
  cpp.get_supported_arguments('-Wshadow', '-Wno-unknown-pragmas', '-fvisibility=hidden'),
  language: 'cpp',
)
# GCC takes each source of a unity build for a header.
unity_args = cpp.get_supported_arguments('-Wno-subobject-linkage')
if get_option('unity') != 'off'
  add_project_arguments(unity_args, language: 'cpp')
endif
project_root = include_directories('.')

# Another project's build has no use for our tests. They take single objects from the product,
# which a unity build does not have.
has_tests = not meson.is_subproject() and (get_option('tests').enabled() or (
  get_option('tests').auto() and get_option('plugin') and get_option('unity') == 'off'))

# Meson chooses lib64 on a Debian without dpkg-dev, but Debian's CMake does not look there.
cmake_dir = (get_option('libdir') == 'lib64' ? 'lib' : get_option('libdir')) / 'cmake'

subdir('cuda')
subdir('codec')
subdir('tools/console')
subdir('bindings')
if get_option('plugin')
  subdir('gst')
  subdir('pipelines')
endif
if not meson.is_subproject()
  subdir('tools')
endif
if has_tests
  subdir('tests')
endif

meson.add_install_script('tools/finish-install', get_option('bindir'), get_option('libdir'),
                         get_option('plugin') ? [plugin_install_dir, stock_plugins_dir] : [])

summary('Backends', have_cuda ? 'cuda and cpu' : 'cpu only')
if not have_cuda and not get_option('cuda').disabled()
  warning('nvcc was not found, so this build is CPU-only. For the cuda backend, install the',
          'CUDA Toolkit (https://developer.nvidia.com/cuda-downloads) and build again.')
endif
