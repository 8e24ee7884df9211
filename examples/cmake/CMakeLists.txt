# cmake -S examples/cmake -B build -DTEPHRITE_EXECUTABLE=$PWD/target/release/tephrite && cmake --build build
cmake_minimum_required(VERSION 3.20)
project(embedded_kernel C)

include(../../cmake/Tephrite.cmake)

add_executable(describe describe.c)
tephrite_add_modules(describe SOURCES brighten.cl DEFINITIONS GROUP=64 OPTIONS --target vulkan1.1)
