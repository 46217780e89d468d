# This folder is read before any GPU language is enabled.
add_library(early STATIC ${made}/configured.cpp)
add_executable(folders main.cpp)
target_link_libraries(folders PRIVATE $<LINK_LIBRARY:WHOLE_ARCHIVE,early>)
