# Compiles kernels and shaders with tephrite as part of a CMake build. Needs CMake 3.20.
#
#   tephrite_add_modules(TARGET SOURCES FILE...
#                        [FORMAT header|spv] [LINK_AS NAME]
#                        [DEFINITIONS NAME[=BODY]...] [INCLUDE_DIRECTORIES FOLDER...] [OPTIONS FLAG...])
#
# Each source gives a file in <build folder>/TARGET.modules, which joins TARGET's include path: blur.cl gives blur.cl.h
# and its array blur_cl_words, or with FORMAT spv, blur.cl.spv. LINK_AS links the sources into the one module NAME.
# A module is built again when its sources, their includes or the compiler change.

find_program(TEPHRITE_EXECUTABLE tephrite REQUIRED)

# The generators need paths in dependency files rewritten, and functions keep the policies of their definition.
cmake_policy(PUSH)
cmake_policy(SET CMP0116 NEW)

function(tephrite_add_modules target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "FORMAT;LINK_AS" "SOURCES;DEFINITIONS;INCLUDE_DIRECTORIES;OPTIONS")
  if(arg_UNPARSED_ARGUMENTS OR NOT arg_SOURCES OR NOT "${arg_FORMAT}" MATCHES "^(header|spv)?$")
    message(FATAL_ERROR "tephrite_add_modules needs SOURCES, and a FORMAT of header or spv")
  endif()
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${target}.modules")
  set(extension h)
  if(arg_FORMAT STREQUAL "spv")
    set(extension spv)
  endif()

  list(TRANSFORM arg_DEFINITIONS PREPEND -D)
  set(flags ${arg_DEFINITIONS} ${arg_OPTIONS})
  foreach(directory IN LISTS arg_INCLUDE_DIRECTORIES)
    cmake_path(ABSOLUTE_PATH directory)
    list(APPEND flags "-I${directory}")
  endforeach()

  set(modules "")
  foreach(source IN LISTS arg_SOURCES)
    cmake_path(ABSOLUTE_PATH source)
    cmake_path(GET source FILENAME module)
    if(arg_LINK_AS)
      set(module "${arg_LINK_AS}")
    elseif(module IN_LIST modules)
      message(FATAL_ERROR "tephrite_add_modules: two sources of ${target} are named ${module}")
    endif()
    list(APPEND modules "${module}")
    list(APPEND "sources_of_${module}" "${source}")
  endforeach()
  list(REMOVE_DUPLICATES modules)

  file(MAKE_DIRECTORY "${folder}")
  foreach(module IN LISTS modules)
    set(output "${folder}/${module}.${extension}")
    add_custom_command(
      OUTPUT "${output}"
      COMMAND "${TEPHRITE_EXECUTABLE}" compile ${sources_of_${module}} ${flags} -MD -o "${output}"
      DEPENDS ${sources_of_${module}} "${TEPHRITE_EXECUTABLE}"
      DEPFILE "${output}.d"
      COMMENT "Compiling ${module} to SPIR-V"
      VERBATIM)
    target_sources(${target} PRIVATE "${output}")
  endforeach()
  target_include_directories(${target} PRIVATE "${folder}")
endfunction()

cmake_policy(POP)
