# The HTTP port.
file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_library(bracket_http STATIC ${sources})
target_link_libraries(bracket_http
  PUBLIC bracket_service
  PRIVATE bracket_dashboard OpenSSL::SSL PkgConfig::httplib)
