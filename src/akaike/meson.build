install_subdir(
  '.',
  install_dir: py.get_install_dir() / 'akaike',
  strip_directory: true,
  exclude_directories: ['_kernels', '_models', '_optimizer', '__pycache__'],
  exclude_files: [
    '_inference/information.pyx', '_inference/penalised.pyx', '_inference/sandwich.pyx',
    '_mle/profile.pyx', 'cython_api.pyx', 'meson.build',
  ],
)

subdir('_kernels')
subdir('_optimizer')
subdir('_models')

py.extension_module(
  'cython_api', 'cython_api.pyx', dependencies: numpy, install: true, subdir: 'akaike',
)
py.extension_module(
  'profile', '_mle/profile.pyx', dependencies: numpy, install: true, subdir: 'akaike/_mle',
)
foreach name : ['information', 'penalised', 'sandwich']
  py.extension_module(
    name, '_inference' / name + '.pyx', install: true, subdir: 'akaike/_inference',
  )
endforeach
