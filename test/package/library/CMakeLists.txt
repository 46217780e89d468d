# An archive with GPU code, installed for ../user.
cmake_minimum_required(VERSION 3.25)
project(archive LANGUAGES CXX)
find_package(ferry REQUIRED)
add_library(archive STATIC archive.cpp)
ferry_enable(archive ACCELERATORS auto)
install(TARGETS archive EXPORT archive)
install(EXPORT archive NAMESPACE archive:: DESTINATION share/archive)
