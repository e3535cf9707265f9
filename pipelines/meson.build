# The measured stream behind pipelines/demo. The tests run it too.
loopback_deps = [dependency('gstreamer-app-1.0'), dependency('gstreamer-video-1.0'),
                 dependency('threads')]
loopback_dep = declare_dependency(
  link_with: static_library('loopback',
    'loopback/handles.cpp',
    'loopback/sources.cpp',
    'loopback/stream.cpp',
    dependencies: loopback_deps,
  ),
  dependencies: loopback_deps,
)

demo_program = executable('gpujpeg-demo', 'loopback/demo.cpp', dependencies: loopback_dep)
