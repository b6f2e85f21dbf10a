# pool.cpp as a project with one test, for docs/ci.md. Configure it with -DCMAKE_CXX_COMPILER=icpx.
cmake_minimum_required(VERSION 3.19)
project(pool CXX)
enable_testing()

add_executable(pool pool.cpp)
target_compile_options(pool PRIVATE -fsycl)
target_link_options(pool PRIVATE -fsycl)
add_test(NAME pool_grows COMMAND pool)

find_package(zealign QUIET)
if(zealign_FOUND)
  zealign_name_tests()
endif()
