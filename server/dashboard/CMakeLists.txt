# The page, as a library that holds its files.
find_file(BRACKET_CHART_JS chart.min.js PATHS /usr/share/javascript/chart.js REQUIRED
  DOC "Chart.js 3, as Debian's libjs-chart.js has it")
file(GLOB files CONFIGURE_DEPENDS page/*.html page/*.css page/*.js page/*.svg)
list(APPEND files ${BRACKET_CHART_JS})
add_custom_command(OUTPUT assets.cc
  COMMAND ${CMAKE_COMMAND} "-DFILES=${files}" -DOUTPUT=assets.cc
    -P ${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake
  DEPENDS ${files} embed.cmake
  COMMENT "Embedding the dashboard"
  VERBATIM)
add_library(bracket_dashboard STATIC assets.cc)
target_include_directories(bracket_dashboard PUBLIC ${PROJECT_SOURCE_DIR})
add_custom_target(bracket_dashboard_source DEPENDS assets.cc)
add_dependencies(bracket_dashboard bracket_dashboard_source)
add_dependencies(bracket_generated bracket_dashboard_source)
