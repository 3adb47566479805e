cmake_minimum_required(VERSION 3.13)
project(consumer CXX)

find_package(Lockjoint 0.0 QUIET)
if(Lockjoint_FOUND)
  message(FATAL_ERROR "Lockjoint ${Lockjoint_VERSION} was taken for 0.0")
endif()
find_package(Lockjoint 0.1 REQUIRED)

set(CMAKE_CXX_STANDARD 11)
set(CMAKE_CXX_EXTENSIONS OFF)
# Otherwise the header's warnings would be hidden.
set(CMAKE_NO_SYSTEM_FROM_IMPORTED ON)
add_compile_options(-Wall -Wextra -Wpedantic -Werror)

foreach(kind shared static)
  add_executable(${kind} main.cpp)
  target_link_libraries(${kind} Lockjoint::${kind})
endforeach()
