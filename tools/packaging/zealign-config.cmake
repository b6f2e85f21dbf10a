# find_package(zealign) gives zealign_name_tests(). Call it once, anywhere in the project. ctest then
# starts every test with ZEALIGN_TEST set to its folder and name, as in pool/test_large, so that a
# baseline tells the tests apart.
#
# CMake before 3.28 cannot set a property of another folder's test, and a test that is discovered,
# as by gtest_discover_tests, exists only inside ctest. So the names are given there.

set_property(GLOBAL PROPERTY ZEALIGN_CTEST_SCRIPT "${CMAKE_CURRENT_LIST_DIR}/zealign-ctest.cmake")

function(zealign_name_tests)
  if(CMAKE_VERSION VERSION_LESS 3.19)
    message(FATAL_ERROR "zealign_name_tests needs CMake 3.19 or later")
  endif()
  # A copy, so that the build's tests also run where zealign is not installed.
  get_property(script GLOBAL PROPERTY ZEALIGN_CTEST_SCRIPT)
  configure_file("${script}" "${CMAKE_BINARY_DIR}/zealign-ctest.cmake" COPYONLY)
  cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}" CALL _zealign_name_tests_under "${CMAKE_SOURCE_DIR}")
endfunction()

function(_zealign_name_tests_under directory)
  get_property(binary DIRECTORY "${directory}" PROPERTY BINARY_DIR)
  file(RELATIVE_PATH folder "${CMAKE_BINARY_DIR}" "${binary}")
  if(NOT folder STREQUAL "")
    string(APPEND folder "/")
  endif()
  file(WRITE "${binary}/zealign-folder.cmake"
       "set(ZEALIGN_FOLDER [==[${folder}]==])\ninclude([==[${CMAKE_BINARY_DIR}/zealign-ctest.cmake]==])\n")
  # First, so that it comes before the files that add discovered tests.
  get_property(others DIRECTORY "${directory}" PROPERTY TEST_INCLUDE_FILES)
  set_property(DIRECTORY "${directory}" PROPERTY TEST_INCLUDE_FILES "${binary}/zealign-folder.cmake" ${others})

  get_property(subdirectories DIRECTORY "${directory}" PROPERTY SUBDIRECTORIES)
  foreach(subdirectory IN LISTS subdirectories)
    _zealign_name_tests_under("${subdirectory}")
  endforeach()
endfunction()
