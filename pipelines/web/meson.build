soup_dep = dependency('libsoup-3.0', required: get_option('web'), include_type: 'system')
summary('Web server', soup_dep.found(), bool_yn: true)
