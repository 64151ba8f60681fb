# CC=accgo-cc meson setup build && meson compile -C build && build/particles
project('particles', 'c')

math = meson.get_compiler('c').find_library('m')
cloud = library('cloud', 'cloud.c', 'gravity.c', dependencies: math)

executable('particles', 'main.c', link_with: cloud)
test('cloud', executable('cloud_test', 'cloud_test.c', link_with: cloud))
