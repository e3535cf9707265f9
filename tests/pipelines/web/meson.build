json_dep = dependency('json-glib-1.0', required: get_option('tests'), include_type: 'system')
openssl_program = find_program('openssl', required: get_option('tests'))

if (soup_dep.found() and json_dep.found() and openssl_program.found() and ffmpeg.found() and
    gst_launch.found())
  test('web',
    executable('web_test',
      'access_test.cpp',
      'browser.cpp',
      'client.cpp',
      'endpoints_test.cpp',
      'page_test.cpp',
      'viewers_test.cpp',
      dependencies: [shell_dep, web_dep, json_dep],
      override_options: ['optimization=0'],  # They wait more than they work, and build sooner so.
    ),
    env: pipeline_environment + {'G_DEBUG': 'fatal-criticals'},
    protocol: 'gtest',
    suite: 'pipelines',
    timeout: 600,
  )
endif
