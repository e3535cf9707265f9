benchmark_option = get_option('benchmark')

# Pictures, workloads and checks. The tests use them too.
measuring_deps = [
  dependency('libpng', required: benchmark_option, disabler: true),
  dependency('libjpeg'),
  codec_dep,
]
measuring_dep = declare_dependency(
  link_with: static_library('measuring',
    'benchmark/libjpeg.cpp',
    'benchmark/measure.cpp',
    'benchmark/picture.cpp',
    'benchmark/workload.cpp',
    dependencies: measuring_deps,
  ),
  dependencies: measuring_deps,
)

# nvJPEG is only a peer. It is usually in the toolkit, but is also packaged by itself.
nvjpeg_peer_dep = []
if have_cuda and cpp.has_header('nvjpeg.h', dependencies: cuda_headers_dep)
  nvjpeg = cpp.find_library('nvjpeg', dirs: cuda_library_dirs, required: false)
  if not nvjpeg.found()
    nvjpeg = cpp.find_library('nvjpeg', required: false)
  endif
  if nvjpeg.found()
    nvjpeg_peer_dep = declare_dependency(
      sources: 'benchmark/nvjpeg_job.cpp',
      compile_args: '-DHAVE_NVJPEG',
      dependencies: [nvjpeg, cudart_dep],
    )
  endif
endif

bus_copy_dep = not have_cuda ? [] : declare_dependency(
  sources: 'benchmark/bus_copy_job.cpp',
  compile_args: '-DHAVE_CUDA',
  dependencies: cudart_dep,
)

benchmark_program = executable('gpujpeg-benchmark',
  'benchmark/gpujpeg_job.cpp',
  'benchmark/libjpeg_job.cpp',
  'benchmark/main.cpp',
  'benchmark/options.cpp',
  dependencies: [
    dependency('CLI11', required: benchmark_option, disabler: true),
    measuring_dep,
    bus_copy_dep,
    nvjpeg_peer_dep,
  ],
)

element_benchmark_program = executable('gpujpeg-element-benchmark',
  'element_benchmark/chain.cpp',
  'element_benchmark/main.cpp',
  'element_benchmark/trials.cpp',
  cpp_args: have_cuda ? '-DHAVE_CUDA' : [],
  include_directories: project_root,
  dependencies: [measuring_dep, pipeline_support_dep, gst_video_dep, have_cuda ? cudart_dep : []],
)

stream_benchmark_program = executable('gpujpeg-stream-benchmark',
  'stream_benchmark/latency.cpp',
  'stream_benchmark/loss.cpp',
  'stream_benchmark/main.cpp',
  include_directories: project_root,
  dependencies: [measuring_dep, loopback_dep],
)
