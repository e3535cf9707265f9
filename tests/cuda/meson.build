test('kernels',
  executable('kernels-test', 'arithmetic_test.cpp', 'fault_test.cpp', 'work_test.cpp',
    dependencies: emulator_fixture_dep,
    override_options: ['optimization=0'],
  ),
  protocol: 'gtest', timeout: 900,
)
