emulated_python_module = python.extension_module('_native',
  objects: python_binding.extract_all_objects(recursive: false),
  link_with: [bindings_library, nanobind_library],
  dependencies: emulated_codec_dep,
  link_language: 'cpp',
)

has_extension = get_option('nvimgcodec') != ''
foreach name, module : {'python': python_module, 'python-emulator': emulated_python_module}
  test(name, find_program('run'),
    args: [python.full_path(), module],
    depends: has_extension ? nvimgcodec_extension : [],
    env: {
      'GPUJPEG_TEST_EMULATOR': name == 'python' ? '' : '1',
      'GPUJPEG_TEST_EXTENSION': has_extension ? nvimgcodec_extension.full_path() : '',
    },
    protocol: 'gtest', timeout: 900,
  )
endforeach
