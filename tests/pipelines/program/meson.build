if ffmpeg.found() and gst_launch.found()
  late_pad = shared_module('late-pad', 'late_pad.cpp',
                           dependencies: [gst_video_dep, cpp.find_library('dl', required: false)])
  test('gpujpeg-link',
    executable('program_test',
      'broadcast_test.cpp',
      'fixture.cpp',
      'options_test.cpp',
      'recording_test.cpp',
      'relaying_test.cpp',
      'serving_test.cpp',
      'sources_test.cpp',
      dependencies: shell_dep,
      override_options: ['optimization=0'],  # They wait more than they work, and build sooner so.
    ),
    depends: [gst_plugin, script_programs, late_pad],
    env: pipeline_environment + {'G_DEBUG': 'fatal-criticals'},
    is_parallel: false,  # It has to keep up with 1080i.
    protocol: 'gtest',
    suite: 'pipelines',
    timeout: 900,
  )
endif
