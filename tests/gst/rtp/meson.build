element_tests_sources += files(
  'depayloader_test.cpp',
  'extras_test.cpp',
  'formats_test.cpp',
  'loss_test.cpp',
  'payloader_test.cpp',
  'senders_test.cpp',
  'states_test.cpp',
)
