rtsp_server_dep = dependency('gstreamer-rtsp-server-1.0', required: get_option('rtsp'),
                             include_type: 'system')

# No pixel passes through this code, and it compiles much sooner this way.
link_optimization = get_option('optimization') in ['2', '3'] ? ['optimization=1'] : []

link_parts_deps = [pipeline_support_dep, loopback_deps, gio_dep, rtsp_server_dep,
                   dependency('gstreamer-audio-1.0')]
if rtsp_server_dep.found()
  link_parts_deps += dependency('gstreamer-rtsp-1.0', include_type: 'system')
endif
link_parts_dep = declare_dependency(
  link_with: static_library('link-parts',
    'console.cpp',
    'empty_file.cpp',
    'field_order.cpp',
    'recorder.cpp',
    'recording.cpp',
    rtsp_server_dep.found() ? 'rtsp_server.cpp' : 'rtsp_absent.cpp',
    'status.cpp',
    dependencies: link_parts_deps,
    override_options: link_optimization,
  ),
  dependencies: link_parts_deps,
)

link_sources = files(
  'coding.cpp',
  'credentials.cpp',
  'gate.cpp',
  'launch_text.cpp',
  'main.cpp',
  'options.cpp',
  'programme.cpp',
  'receive.cpp',
  'rtsp_pads.cpp',
  'send.cpp',
  'serve.cpp',
  'source.cpp',
  'source_kinds.cpp',
)
install_man('gpujpeg-link.1')

script_mains = {'gpujpeg-launch': files('launch_main.cpp')}
if rtsp_server_dep.found()
  script_mains += {'gpujpeg-rtsp-server': files('rtsp_main.cpp')}
endif
