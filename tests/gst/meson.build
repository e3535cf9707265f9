subdir('transport')

gst_check_dep = dependency('gstreamer-check-1.0', required: get_option('tests'),
                           include_type: 'system')
if not gst_check_dep.found()
  subdir_done()
endif

element_tests_sources = files(
  'answers_test.cpp',
  'any_call_test.cpp',
  'backend_test.cpp',
  'budget_test.cpp',
  'camera_test.cpp',
  'decoder_test.cpp',
  'drop_in_test.cpp',
  'encoder_test.cpp',
  'endurance_test.cpp',
  'fields_test.cpp',
  'files_test.cpp',
  'in_flight_test.cpp',
  'interlaced_test.cpp',
  'pipeline_test.cpp',
  'previous_picture_test.cpp',
  'repairs_test.cpp',
  'scale_test.cpp',
  'stopping_test.cpp',
  'support/calls.cpp',
  'support/harness.cpp',
  'support/jpeg.cpp',
  'support/main.cpp',
  'support/picture.cpp',
  'support/rig.cpp',
)
subdir('link')
subdir('rtp')
if have_cuda_memory
  element_tests_sources += files('cuda_memory_test.cpp', 'support/cuda_context.cpp')
  subdir('driver')
endif
subdir('emulated')

element_tests_deps = [
  gtest_dep, gst_check_dep, elements_deps, codec_dep, test_support_dep,
  dependency('gstreamer-pbutils-1.0', required: get_option('tests'), include_type: 'system',
             disabler: true),
]
element_tests = executable('element-tests', element_tests_sources,
  cpp_pch: '../support/pch/gtest.hpp',
  cpp_args: have_srtp ? '-DHAVE_SRTP' : [],
  include_directories: project_root,
  dependencies: element_tests_deps,
  # Unoptimised, because that halves the time to compile and the work is all in the plugin.
  override_options: 'optimization=0',
)

foreach target : ['cpu', 'emulator', 'gpu']
  emulated = target == 'emulator'
  env = environment({
    'GST_PLUGIN_PATH_1_0': emulated ? emulated_plugin_dir : gst_plugin_dir,
    # One each, because the stand-in driver changes which stock elements exist.
    'GST_REGISTRY_1_0': meson.current_build_dir() / 'registry-@0@.bin'.format(target),
  })
  if target != 'gpu'
    env.set('GST_TRACERS', 'leaks')
  endif
  needs = [emulated ? emulated_plugin : gst_plugin]
  if emulated and have_cuda_memory
    env.prepend('LD_LIBRARY_PATH', stand_in_driver_dir)
    needs += stand_in_driver
  endif
  args = target == 'cpu' ? [target, '--gtest_filter=-Cuda*'] : [target]
  test('elements-' + target, element_tests, args: args, env: env, depends: needs,
       protocol: 'gtest', suite: 'gst', timeout: 300,
       is_parallel: target != 'gpu')  # The endurance tests count the whole GPU's memory.
endforeach

if get_option('b_sanitize') == 'none'
  subdir('sanitized')
endif

if private_runtime.length() > 0
  load_order = executable('load-order', 'load_order.cpp',
    # Were it linked to a runtime or to GStreamer, that would always be loaded first.
    link_args: private_runtime,
    dependencies: [gst_video_dep.partial_dependency(compile_args: true, includes: true),
                   cpp.find_library('dl', required: false), dependency('threads')],
  )
  env = environment({
    'GST_PLUGIN_SYSTEM_PATH_1_0': '',
    'GST_REGISTRY_DISABLE': 'yes',
    'CUDA_VISIBLE_DEVICES': '',
  })
  test('load-order', load_order, args: [gst_plugin, 'no-threads', have_cuda ? 'no-gpu' : []],
       env: env, suite: 'gst')
  test('load-order-emulator', load_order, args: [emulated_plugin, 'no-threads'], env: env,
       suite: 'gst')
  library_user = shared_module('library-user', 'library_user.cpp',
                               include_directories: codec_includes, link_with: shared_codec)
  test('load-order-library', load_order, args: [library_user, 'no-memory'], env: env, suite: 'gst')
endif

shared_module('glib-for-tsan', 'glib_for_tsan.cpp',
              dependencies: [gst_video_dep, cpp.find_library('dl', required: false)])
