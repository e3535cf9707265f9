gtest_dep = [
  dependency('gtest', required: get_option('tests'), disabler: true),
  dependency('gmock', required: get_option('tests'), disabler: true),
]
gtest_main_dep = [dependency('gtest', main: true, required: get_option('tests'), disabler: true), gtest_dep]
emulated_codec_dep = codec_dep
test_support_dep = declare_dependency(include_directories: project_root)

subdir('gst')
subdir('pipelines')
