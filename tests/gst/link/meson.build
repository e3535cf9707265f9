element_tests_sources += files('calls_test.cpp', 'link_test.cpp', 'programme_test.cpp',
                               'settings_test.cpp')
