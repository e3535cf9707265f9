# nvcc is run directly, not through Meson's CUDA language, which cannot be made to link the
# static runtime. With the shared one, the plugin would not load where CUDA is not installed.
fs = import('fs')
nvcc = find_program('nvcc', '/usr/local/cuda/bin/nvcc', '/opt/cuda/bin/nvcc',
                    required: get_option('cuda'))
have_cuda = nvcc.found()
cuda_root = ''
cuda_headers_dep = dependency('', required: false)
cudart_dep = dependency('', required: false)
if not have_cuda
  subdir_done()
endif

# nvcc knows where its toolkit is, however that was packaged.
nvcc_plan = run_command(nvcc, '--dryrun', '-x', 'cu', '-c', '/dev/null', check: true).stderr()
cuda_root = nvcc_plan.split('#$ _HERE_=')[1].split('\n')[0] / '..'
cuda_target = cuda_root / 'targets' / host_machine.cpu_family() + '-linux'
cuda_library_dirs = [cuda_target / 'lib', cuda_root / 'lib64', cuda_root / 'lib']
cuda_include_args = []
foreach dir : [cuda_target / 'include', cuda_root / 'include']
  if fs.is_file(dir / 'cuda.h') and cuda_include_args.length() == 0
    cuda_include_args = ['-isystem' + dir]
  endif
endforeach

cuda_headers_dep = declare_dependency(compile_args: cuda_include_args)
cudart_dep = declare_dependency(dependencies: [
  cuda_headers_dep,
  cpp.find_library('cudart_static', dirs: cuda_library_dirs, static: true),
  cpp.find_library('dl', required: false),
  cpp.find_library('rt', required: false),
  dependency('threads'),
])

# Machine code runs on later GPUs of the same generation, so one target for each is enough.
architectures = get_option('gpu_architectures')
if architectures.length() == 0
  known = run_command(nvcc, '--list-gpu-code', check: true).stdout().split()
  foreach candidate : ['75', '80', '90', '100', '120']
    if 'sm_' + candidate in known
      architectures += candidate
    endif
  endforeach
endif

nvcc_args = [
  '-std=c++20', '-O3', '--expt-relaxed-constexpr', '-lineinfo', '-Xfatbin=-compress-all',
  '-Xcompiler=-fPIC,-fvisibility=hidden,-Wall,-Wextra,-Wno-unknown-pragmas',
  '-I' + meson.project_source_root(),
  '-gencode=arch=compute_@0@,code=compute_@0@'.format(architectures[0]),
]
foreach architecture : architectures
  nvcc_args += '-gencode=arch=compute_@0@,code=sm_@0@'.format(architecture)
endforeach
if get_option('werror')
  nvcc_args += ['-Werror=all-warnings', '-Xptxas=--warn-on-spills', '-Xcompiler=-Werror']
endif
kernel_ptx = meson.current_build_dir() / '*.ptx'
if not get_option('tests').disabled()
  nvcc_args += ['--keep', '--keep-dir', meson.current_build_dir()]  # A test reads the PTX.
endif

kernel_sources = [
  'decode/conceal.cu',
  'decode/convert.cu',
  'decode/convert_video.cu',
  'decode/input.cu',
  'decode/reconstruct.cu',
  'decode/scan.cu',
  'encode/encode.cu',
  'encode/estimate.cu',
  'resize/resize.cu',
]
cuda_sources = files('platform/runtime.cpp')
foreach source : kernel_sources
  cuda_sources += custom_target(
    input: source,
    output: '@BASENAME@.o',
    depfile: '@BASENAME@.d',
    command: [nvcc, nvcc_args, '-MD', '-MF', '@DEPFILE@', '-c', '@INPUT@', '-o', '@OUTPUT@'],
  )
endforeach
