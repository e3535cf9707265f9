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

subdir('toolkit')

nvcc_args = [
  '-std=c++20', '-O3', '--expt-relaxed-constexpr', '-Xfatbin=-compress-all',
  '-Xcompiler=-fPIC,-fvisibility=hidden,-Wall,-Wextra,-Wno-unknown-pragmas',
  '-I' + meson.project_source_root(), nvcc_host_args,
  '-gencode=arch=compute_@0@,code=compute_@0@'.format(ptx_architecture),
]
foreach architecture : architectures
  nvcc_args += '-gencode=arch=compute_@0@,code=sm_@0@'.format(architecture)
endforeach
if get_option('werror')
  nvcc_args += ['-Werror=all-warnings', '-Xcompiler=-Werror']
  # Each toolkit allots registers in its own way, and tuning.hpp is fitted to this one's.
  if nvcc_version == '13.0'
    nvcc_args += '-Xptxas=--warn-on-spills'
  endif
endif
kernel_ptx = meson.current_build_dir() / '*.ptx'
if has_tests
  # A test reads the PTX, and compute-sanitizer names lines.
  nvcc_args += ['--keep', '--keep-dir', meson.current_build_dir(), '-lineinfo']
endif

large_kernels = files('encode/encode.cu', 'encode/estimate.cu')
small_kernels = files(
  'decode/conceal.cu',
  'decode/convert.cu',
  'decode/convert_video.cu',
  'decode/input.cu',
  'decode/reconstruct.cu',
  'decode/scan.cu',
  'resize/resize.cu',
)
kernel_units = large_kernels + small_kernels
if get_option('unity') == 'on'
  # Together, the small ones take about as long as a large one.
  kernel_units = large_kernels + [custom_target(
    input: small_kernels,
    output: 'small_kernels.cu',
    command: ['sh', '-c', 'for source; do echo "#include <$source>"; done', 'sh', '@INPUT@'],
    capture: true,
  )]
  nvcc_args += '-I' + meson.global_build_root()
endif

kernel_objects = []
foreach source : kernel_units
  kernel_objects += custom_target(
    input: source,
    output: '@BASENAME@.o',
    depfile: '@BASENAME@.d',
    command: [nvcc, nvcc_args, '-MD', '-MF', '@DEPFILE@', '-c', '@INPUT@', '-o', '@OUTPUT@'],
  )
endforeach
cuda_sources = [files('platform/runtime.cpp'), kernel_objects]
alias_target('kernels', kernel_objects)
