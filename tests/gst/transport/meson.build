test('transport',
  executable('transport-test',
    'counts_test.cpp',
    'formats_test.cpp',
    'loss_test.cpp',
    'onvif_test.cpp',
    'payload_test.cpp',
    'senders_test.cpp',
    'stream_test.cpp',
    dependencies: emulator_fixture_dep,
    override_options: ['optimization=0'],
  ),
  protocol: 'gtest', timeout: 900,
)

subdir('link')
