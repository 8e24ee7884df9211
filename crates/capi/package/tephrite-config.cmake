# Defines the targets tephrite::shared and tephrite::static.
include(CMakeFindDependencyMacro)
find_dependency(Threads)

if(NOT TARGET tephrite::shared)
  get_filename_component(_tephrite_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
  add_library(tephrite::shared SHARED IMPORTED)
  set_target_properties(tephrite::shared PROPERTIES
    IMPORTED_LOCATION "${_tephrite_prefix}/lib/libtephrite_c${CMAKE_SHARED_LIBRARY_SUFFIX}"
    IMPORTED_NO_SONAME TRUE
    INTERFACE_INCLUDE_DIRECTORIES "${_tephrite_prefix}/include")
  add_library(tephrite::static STATIC IMPORTED)
  set_target_properties(tephrite::static PROPERTIES
    IMPORTED_LOCATION "${_tephrite_prefix}/lib/libtephrite_c.a"
    INTERFACE_INCLUDE_DIRECTORIES "${_tephrite_prefix}/include"
    INTERFACE_LINK_LIBRARIES "Threads::Threads;m;${CMAKE_DL_LIBS}")
  unset(_tephrite_prefix)
endif()
