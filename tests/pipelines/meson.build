shell_dep = declare_dependency(
  link_with: static_library('shell', 'chart.cpp', 'shell.cpp',
                            dependencies: [gtest_dep, test_support_dep]),
  dependencies: [gtest_main_dep, test_support_dep, codec_dep],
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
    'built': [benchmark_program, benchmark_aliases, gst_plugin],
    'outside': [ffmpeg],
  },
  'interoperability': {'built': [gst_plugin], 'outside': [djpeg, ffmpeg, gst_launch]},
  'link': {'built': [gst_plugin], 'outside': [ffmpeg, gst_launch]},
  'network': {'built': [gst_plugin, script_programs], 'outside': [ffmpeg, gst_launch]},
  'recipes': {'built': [gst_plugin, script_programs], 'outside': [ffmpeg, gst_launch]},
  'rtp': {'built': [gst_plugin], 'outside': [djpeg, ffmpeg, gst_launch]},
  'scripts': {'built': [gst_plugin, script_programs], 'outside': [ffmpeg, gst_launch]},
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

# What uses CUDA memory again, with the kernel emulator and a stand-in for the driver.
if is_variable('stand_in_driver') and 'recipes' in pipeline_programs
  embed_on_host = executable('gpujpeg-embed', 'embedding_on_host.cpp',
                             include_directories: project_root, dependencies: embedding_dep)
  # The test's program, its cases, and where the scripts look for pipelines/gpujpeg-*.
  foreach name, emulated : {
    'stream': ['stream', '*PatternsCrossFromCudaMemory*', meson.project_build_root()],
    'webcam': ['recipes', 'OnGpu.Webcam*', meson.project_build_root()],
    'embed': ['recipes', 'OnGpu.Embed*', meson.current_build_dir() / '..'],
  }
    test(name + '-emulator', pipeline_programs[emulated[0]],
      args: ['--gtest_filter=' + emulated[1]],
      depends: [emulated_plugin, stand_in_driver, embed_on_host, script_programs],
      env: pipeline_environment + {
        'GPUJPEG_BUILD_DIR': emulated[2],
        'GST_PLUGIN_PATH_1_0': emulated_plugin_dir,
        'GST_REGISTRY': meson.current_build_dir() / 'registry-emulator.bin',
        'LD_LIBRARY_PATH': stand_in_driver_dir,
      },
      protocol: 'gtest',
      suite: 'pipelines',
      timeout: 600,
    )
  endforeach
endif

subdir('web')
subdir('program')
