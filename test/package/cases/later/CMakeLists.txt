target_sources(sources PRIVATE ${made}/late.cpp)
