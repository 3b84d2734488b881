set(proto ${CMAKE_CURRENT_SOURCE_DIR}/bracket/v1/bracket.proto)
set(stem ${CMAKE_CURRENT_BINARY_DIR}/bracket/v1/bracket)
add_custom_command(
  OUTPUT ${stem}.pb.h ${stem}.pb.cc ${stem}.grpc.pb.h ${stem}.grpc.pb.cc
  COMMAND protobuf::protoc --proto_path=${CMAKE_CURRENT_SOURCE_DIR} --cpp_out=. --grpc_out=.
          --plugin=protoc-gen-grpc=$<TARGET_FILE:gRPC::grpc_cpp_plugin> ${proto}
  DEPENDS ${proto})
add_custom_target(bracket_generated DEPENDS ${stem}.pb.h)

# The messages alone, for code that knows nothing of gRPC.
add_library(bracket_messages STATIC ${stem}.pb.cc)
add_dependencies(bracket_messages bracket_generated)
target_include_directories(bracket_messages SYSTEM PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_BINARY_DIR}>)
target_link_libraries(bracket_messages PUBLIC protobuf::libprotobuf)

add_library(bracket_stubs STATIC ${stem}.grpc.pb.cc)
target_link_libraries(bracket_stubs PUBLIC bracket_messages gRPC::grpc++)
# The stubs only forward calls, and are the slowest file to optimise.
target_compile_options(bracket_stubs PRIVATE -O0)
