soup_dep = dependency('libsoup-3.0', required: get_option('web'), include_type: 'system')
summary('Web server', soup_dep.found(), bool_yn: true)

web_dep = declare_dependency(
  link_with: static_library('web', 'absent.cpp', dependencies: [pipeline_support_dep, gio_dep]),
  dependencies: [pipeline_support_dep, gio_dep],
)
