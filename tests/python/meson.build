emulated_python_module = python.extension_module('_native',
  objects: python_binding.extract_all_objects(recursive: false),
  link_with: nanobind_library,
  dependencies: emulated_codec_dep,
  link_language: 'cpp',
)

foreach name, module : {'python': python_module, 'python-emulator': emulated_python_module}
  test(name, find_program('run'),
    args: [python.full_path(), module, '--tap-stream'],
    env: {'GPUJPEG_TEST_EMULATOR': name == 'python' ? '' : '1'},
    protocol: 'tap', timeout: 600,
  )
endforeach
