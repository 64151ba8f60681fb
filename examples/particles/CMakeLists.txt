# cmake -B build -DCMAKE_C_COMPILER_LAUNCHER=accgo-cc && cmake --build build && build/particles
cmake_minimum_required(VERSION 3.25)
project(particles C)

add_library(cloud cloud.c gravity.c)
target_link_libraries(cloud PUBLIC m)

add_executable(particles main.c)
target_link_libraries(particles PRIVATE cloud)

enable_testing()
add_executable(cloud_test cloud_test.c)
target_link_libraries(cloud_test PRIVATE cloud)
add_test(NAME cloud_test COMMAND cloud_test)
