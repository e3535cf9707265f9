# The plugin over the kernel emulator. It has the real one's name, so it needs a folder of its own.
emulated_plugin = shared_library('gstgpujpeg', dependencies: [elements_dep, emulated_codec_dep])
emulated_plugin_dir = meson.current_build_dir()
