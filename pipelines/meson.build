# What every program that runs a pipeline needs, here and in tools/.
pipeline_support_dep = declare_dependency(
  link_with: static_library('pipeline-support', 'support/observe.cpp', 'support/pipeline.cpp',
                            'support/secrets.cpp',
                            dependencies: dependency('gstreamer-1.0')),
  include_directories: project_root,
  dependencies: dependency('gstreamer-1.0'),
)

# The measured stream behind pipelines/demo. The tests and the benchmarks run it too.
loopback_deps = [dependency('gstreamer-app-1.0'), dependency('gstreamer-video-1.0'),
                 dependency('threads')]
loopback_dep = declare_dependency(
  link_with: static_library('loopback',
    'loopback/frame.cpp',
    'loopback/meter.cpp',
    'loopback/sources.cpp',
    'loopback/stream.cpp',
    'loopback/transport.cpp',
    dependencies: [loopback_deps, pipeline_support_dep],
  ),
  dependencies: [loopback_deps, pipeline_support_dep],
)

script_programs = []
demo_png_dep = dependency('libpng', required: false)
if demo_png_dep.found()
  script_programs += executable('gpujpeg-demo', 'loopback/demo.cpp',
                                dependencies: [loopback_dep, demo_png_dep])
endif

# The scripts find common.sh and their programs beside themselves.
scripts_install_dir = get_option('libexecdir') / 'gst-gpujpeg' / 'pipelines'
install_data('common.sh', 'receive', 'record', 'send', 'transcode', 'webcam',
             install_dir: scripts_install_dir)

gio_dep = dependency('gio-2.0')
subdir('web')

subdir('link')

# The scripts' programs, which gpujpeg-link shares its parts with.
foreach name, main : script_mains
  script_programs += executable(name, main, dependencies: link_parts_dep, install: true,
                                install_dir: scripts_install_dir)
endforeach
if rtsp_server_dep.found()
  install_data('serve', install_dir: scripts_install_dir)
endif

link_program = executable('gpujpeg-link', link_sources,
  cpp_args: '-DGPUJPEG_VERSION="@0@"'.format(meson.project_version()),
  dependencies: [link_parts_dep, web_dep],
  override_options: link_optimization,
  install: true,
)
script_programs += link_program

if have_cuda_memory
  # Apart from its kernels, so that the tests can run it with no GPU as well.
  embedding_dep = declare_dependency(
    link_whole: static_library('embedding', 'embedding/main.cpp',
                               dependencies: [loopback_deps, gst_cuda_dep]),
    dependencies: [loopback_deps, gst_cuda_dep],
  )
  script_programs += executable('gpujpeg-embed',
    custom_target(
      input: 'embedding/kernels.cu',
      output: 'kernels.o',
      depfile: 'kernels.d',
      command: [nvcc, nvcc_args, '-MD', '-MF', '@DEPFILE@', '-c', '@INPUT@', '-o', '@OUTPUT@'],
    ),
    dependencies: [embedding_dep, cudart_dep],
  )
endif

alias_target('pipeline-programs', script_programs)
