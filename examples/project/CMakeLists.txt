cmake_minimum_required(VERSION 3.16)
project(filters C)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_library(filter STATIC filter.c)

add_executable(app main.c)
target_link_libraries(app filter)

add_executable(impulse impulse.c)
target_link_libraries(impulse filter)
