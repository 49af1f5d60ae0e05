# Builds the tests' interfaces in a fraction of the usual time.
function(shorten_build)
  # As one file, a type support reads its headers once, not once for each message. The plain C code cannot be joined.
  foreach(part generator_py typesupport_c typesupport_fastrtps_c typesupport_fastrtps_cpp typesupport_introspection_c)
    set_target_properties(${PROJECT_NAME}__rosidl_${part} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  endforeach()
  # Only C++ nodes load these.
  file(CONFIGURE OUTPUT nothing.cpp CONTENT "")
  foreach(part typesupport_cpp typesupport_introspection_cpp)
    get_target_property(sources ${PROJECT_NAME}__rosidl_${part} SOURCES)
    set_source_files_properties(${sources} PROPERTIES HEADER_FILE_ONLY ON)
    target_sources(${PROJECT_NAME}__rosidl_${part} PRIVATE ${CMAKE_BINARY_DIR}/nothing.cpp)
  endforeach()
endfunction()
cmake_language(DEFER CALL shorten_build)
