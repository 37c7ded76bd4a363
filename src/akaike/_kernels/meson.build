py.install_sources('__init__.py', 'cpu.pyi', 'stream.pyi', subdir: 'akaike/_kernels')

# Each topic is one .pyx, compiled once per instruction set.
topics = [
  'power',
  'density',
  'lags',
  'kl',
  'summary',
  'convert',
  'sifting',
]

xsimd = dependency('xsimd', version: '>=13', required: false)
if not xsimd.found()
  xsimd = declare_dependency(
    compile_args: '-I' + run_command(
      py, '-c', 'import pythran; print(pythran.get_include())', check: true,
    ).stdout().strip(),
  )
endif

msvc = cpp.get_argument_syntax() == 'msvc'
level_flags = {
  'baseline': [],
  'avx2': msvc ? ['/arch:AVX2'] : ['-march=x86-64-v3'],
  'avx512': msvc ? ['/arch:AVX512'] : ['-march=x86-64-v4', '-mprefer-vector-width=512'],
}
levels = host_machine.cpu_family() == 'x86_64' ? get_option('levels') : ['baseline']
# Loops take a formula as a function pointer, which only forced inlining turns into straight code.
# Builds for debugging do without it, since sanitizers take minutes over the inlined code.
forced = msvc ? '__forceinline' : 'inline __attribute__((always_inline))'
tuning = get_option('optimization') in ['0', 'g', '1'] ? [] : ['-DCYTHON_INLINE=' + forced]
# Otherwise GCC keeps a division of constants inside its loop. No value changes.
tuning += cpp.get_supported_arguments('-fno-trapping-math')

py.extension_module(
  'cpu',
  'cpu.pyx',
  cpp_args: '-DAKAIKE_LEVELS="@0@"'.format('+'.join(levels)),
  dependencies: [xsimd, dependency('threads')],
  install: true,
  subdir: 'akaike/_kernels',
)
py.extension_module(
  'stream', 'stream.pyx', dependencies: numpy, install: true, subdir: 'akaike/_kernels',
)
py.extension_module('order', 'order.pyx', install: true, subdir: 'akaike/_kernels')
foreach topic : topics
  foreach level : levels
    name = f'@topic@_@level@'
    # These need the registers for their many sums.
    single = topic == 'summary' or (topic == 'lags' and level != 'avx512')
    chains = single ? ['-DAKAIKE_CHAINS=1'] : []
    py.extension_module(
      name,
      f'@topic@.pyx',
      cython_args: ['--module-name', f'akaike._kernels.@name@'],
      cpp_args: level_flags[level] + tuning + chains,
      dependencies: [xsimd, numpy],
      install: true,
      subdir: 'akaike/_kernels',
    )
  endforeach
endforeach
