shell_dep = declare_dependency(
  link_with: static_library('shell', 'chart.cpp', 'shell.cpp', dependencies: gtest_dep),
  include_directories: project_root,
  dependencies: gtest_main_dep,
)

pipeline_environment = {
  'GPUJPEG_BUILD_DIR': meson.project_build_root(),
  'GPUJPEG_SOURCE_DIR': meson.project_source_root(),
  'GST_REGISTRY': meson.current_build_dir() / 'registry.bin',
}

test('benchmark',
  executable('benchmark_test', 'benchmark_test.cpp', dependencies: [shell_dep, measuring_dep]),
  depends: benchmark_program,
  env: pipeline_environment,
  protocol: 'gtest',
  suite: 'pipelines',
  timeout: 600,
)
