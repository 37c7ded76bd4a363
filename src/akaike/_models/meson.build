py.install_sources('__init__.py', subdir: 'akaike/_models')

models = [
  'arrays',
  'autoregression',
  'batch',
  'batch_transform',
  'density',
  'distribution',
  'fitter',
  'gaps',
  'labels',
  'layout',
  'least_squares',
  'power_columns',
  'power_fit',
  'power_likelihood',
  'remote',
  'outline',
  'quadrature',
  'sample',
  'stirling',
  'trapezoid',
  'stationary',
  'transform',
]
foreach name : models
  py.install_sources(f'@name@.pyi', subdir: 'akaike/_models')
  py.extension_module(
    name, f'@name@.pyx', dependencies: numpy, install: true, subdir: 'akaike/_models',
  )
endforeach
