python = import('python').find_installation(get_option('python'))

# nanobind's own way with Meson downloads a wrap. Its Python package has all of its source.
nanobind_root = run_command(python, '-c', 'import nanobind; print(nanobind.__path__[0])',
                            check: true).stdout().strip()
nanobind_headers_dep = declare_dependency(
  compile_args: ['-isystem' + nanobind_root / 'include', '-fno-strict-aliasing',
                 '-isystem' + nanobind_root / 'ext/robin_map/include'],
  dependencies: python.dependency().as_system(),
)
nanobind_library = static_library('nanobind', nanobind_root / 'src/nb_combined.cpp',
  cpp_args: '-w',
  dependencies: nanobind_headers_dep,
  pic: true,
)
python_binding = static_library('python-binding',
  'native/arrays.cpp',
  'native/encode.cpp',
  'native/module.cpp',
  cpp_args: '-DGPUJPEG_VERSION="@0@"'.format(meson.project_version()),
  include_directories: [project_root, codec_includes],
  dependencies: nanobind_headers_dep,
  pic: true,
)
python_module = python.extension_module('_native',
  objects: python_binding.extract_all_objects(recursive: false),
  link_with: [bindings_library, nanobind_library],
  dependencies: codec_dep,
  link_args: '-Wl,--exclude-libs,ALL',
  link_language: 'cpp',
  subdir: 'gpujpeg',
  install: true,
  install_tag: 'python-runtime',
)
python.install_sources(
  'gpujpeg/__init__.py',
  'gpujpeg/_arguments.py',
  'gpujpeg/_array.py',
  'gpujpeg/_decode.py',
  'gpujpeg/_devices.py',
  'gpujpeg/_encode.py',
  'gpujpeg/_errors.py',
  'gpujpeg/_native.pyi',
  'gpujpeg/_probe.py',
  'gpujpeg/py.typed',
  'gpujpeg/torch.py',
  subdir: 'gpujpeg',
  pure: false,
  install_tag: 'python-runtime',
)
