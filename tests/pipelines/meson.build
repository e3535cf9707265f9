shell_dep = declare_dependency(
  link_with: static_library('shell', 'chart.cpp', 'shell.cpp', dependencies: gtest_dep),
  include_directories: project_root,
  dependencies: gtest_main_dep,
)

pipeline_environment = {
  'GPUJPEG_BUILD_DIR': meson.project_build_root(),
  'GPUJPEG_SOURCE_DIR': meson.project_source_root(),
  'GST_PLUGIN_PATH': gst_plugin_dir,
  'GST_REGISTRY': meson.current_build_dir() / 'registry.bin',
}

# What each test runs. A test is left out where one of its outside programs is missing.
ffmpeg = find_program('ffmpeg', required: get_option('tests'))
djpeg = find_program('djpeg', required: get_option('tests'))
gst_launch = find_program('gst-launch-1.0', required: get_option('tests'))
pipeline_tests = {
  'benchmark': {
    'links': [measuring_dep],
    'built': [benchmark_program, element_benchmark_program, gst_plugin],
    'outside': [ffmpeg],
  },
  'interoperability': {'built': [gst_plugin], 'outside': [djpeg, ffmpeg, gst_launch]},
  'scripts': {'built': [gst_plugin, demo_program], 'outside': [ffmpeg, gst_launch]},
  'stream': {'links': [loopback_dep, measuring_dep], 'built': [gst_plugin], 'outside': []},
}
pipeline_programs = {}
foreach name, needs : pipeline_tests
  can_run = true
  foreach program : needs['outside']
    can_run = can_run and program.found()
  endforeach
  if can_run
    pipeline_programs += {
      name: executable(name + '_test', name + '_test.cpp',
                       dependencies: [shell_dep, needs.get('links', [])]),
    }
    test(name, pipeline_programs[name],
      depends: needs['built'],
      env: pipeline_environment,
      is_parallel: name != 'stream',  # It has to keep up with 4K60.
      protocol: 'gtest',
      suite: 'pipelines',
      timeout: 600,
    )
  endif
endforeach

# The stream between CUDA memories again, with the kernel emulator and a stand-in for the driver.
if is_variable('stand_in_driver')
  test('stream-emulator', pipeline_programs['stream'],
    args: '--gtest_filter=*PatternsCrossFromCudaMemory*',
    depends: [emulated_plugin, stand_in_driver],
    env: {
      'GST_PLUGIN_PATH': emulated_plugin_dir,
      'GST_REGISTRY': meson.current_build_dir() / 'registry-emulator.bin',
      'LD_LIBRARY_PATH': stand_in_driver_dir,
    },
    protocol: 'gtest',
    suite: 'pipelines',
    timeout: 600,
  )
endif
