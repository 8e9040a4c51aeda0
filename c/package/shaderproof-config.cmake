# shaderproof's C library: the targets shaderproof::shared and shaderproof::static.
get_filename_component(_shaderproof_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)

if(NOT TARGET shaderproof::shared)
  add_library(shaderproof::shared SHARED IMPORTED)
  set_target_properties(shaderproof::shared PROPERTIES
    IMPORTED_LOCATION "${_shaderproof_prefix}/lib/libshaderproof_c.so"
    IMPORTED_SONAME libshaderproof_c.so
    INTERFACE_INCLUDE_DIRECTORIES "${_shaderproof_prefix}/include")

  add_library(shaderproof::static STATIC IMPORTED)
  set_target_properties(shaderproof::static PROPERTIES
    IMPORTED_LOCATION "${_shaderproof_prefix}/lib/libshaderproof_c.a"
    INTERFACE_INCLUDE_DIRECTORIES "${_shaderproof_prefix}/include"
    INTERFACE_LINK_LIBRARIES "pthread;dl;m")
endif()

unset(_shaderproof_prefix)
