cmake_minimum_required(VERSION 3.20)
project(example C)

find_package(tephrite CONFIG REQUIRED)

foreach(kind shared static)
  add_executable(example_${kind} example.c)
  target_link_libraries(example_${kind} tephrite::${kind})
endforeach()
