# Meson's cmake module could write the version file, but then every build would need CMake.
foreach file : ['gpujpeg-codec-config.cmake', 'gpujpeg-codec-config-version.cmake']
  configure_file(input: file + '.in', output: file,
    configuration: {
      'version': meson.project_version(),
      'major_version': meson.project_version().split('.')[0],
      'pointer_bytes': cpp.sizeof('void*'),
      'packagedir': get_option('prefix') / cmake_dir / 'gpujpeg-codec',
      'libdir': get_option('prefix') / get_option('libdir'),
      'includedir': get_option('prefix') / get_option('includedir') / 'gpujpeg-codec',
    },
    install_dir: cmake_dir / 'gpujpeg-codec',
  )
endforeach
