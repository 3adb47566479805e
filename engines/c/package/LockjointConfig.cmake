# find_package(Lockjoint) gives the targets Lockjoint::shared and Lockjoint::static.
if(TARGET Lockjoint::shared)
  return()
endif()

get_filename_component(_lockjoint_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)

add_library(Lockjoint::shared SHARED IMPORTED)
set_target_properties(Lockjoint::shared PROPERTIES
  IMPORTED_LOCATION "${_lockjoint_prefix}/lib/liblockjoint.so"
  IMPORTED_NO_SONAME TRUE
  INTERFACE_INCLUDE_DIRECTORIES "${_lockjoint_prefix}/include")

add_library(Lockjoint::static STATIC IMPORTED)
set_target_properties(Lockjoint::static PROPERTIES
  IMPORTED_LOCATION "${_lockjoint_prefix}/lib/liblockjoint.a"
  INTERFACE_INCLUDE_DIRECTORIES "${_lockjoint_prefix}/include"
  INTERFACE_LINK_OPTIONS "LINKER:--gc-sections"
  INTERFACE_LINK_LIBRARIES "pthread;dl;m")

unset(_lockjoint_prefix)
