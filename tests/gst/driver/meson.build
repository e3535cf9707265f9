# With these first on the library path, libgstcuda, cudaupload and cudadownload run with no GPU.
stand_in_driver = [
  shared_library('cuda', 'driver.cpp', 'driver_refusals.cpp', soversion: 1,
                 cpp_args: '-fvisibility=default', dependencies: cuda_headers_dep),
  shared_library('nvcuvid', 'video_decoder_refusals.cpp', soversion: 1),
]
stand_in_driver_dir = meson.current_build_dir()
