# Installs the programs, with the manual, the shells' completions and the desktop entry.
get_property(programs GLOBAL PROPERTY MEGATEX_PROGRAMS)
install(TARGETS ${programs} COMPONENT program)

install(FILES ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/CHANGELOG.md TYPE DOC COMPONENT program)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE TYPE DOC RENAME copyright COMPONENT program)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs TYPE DOC COMPONENT program)

function(install_from_help format file destination)
  add_custom_command(OUTPUT ${file}
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/from-help ${format} $<TARGET_FILE:megatex> ${file}
    DEPENDS from-help man-ending.roff ${programs} VERBATIM)
  add_custom_target(megatex-${format} ALL DEPENDS ${file})
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${file} DESTINATION ${destination} COMPONENT program)
endfunction()

# These come from running the program.
if(NOT CMAKE_CROSSCOMPILING)
  install_from_help(man megatex.1 ${CMAKE_INSTALL_MANDIR}/man1)
  install_from_help(bash megatex.bash ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
  install_from_help(fish megatex.fish ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d)
  install_from_help(zsh _megatex ${CMAKE_INSTALL_DATADIR}/zsh/site-functions)
endif()

if(MEGATEX_WINDOW)
  set(mime_types "inode/directory;image/jpeg;")
  if(MEGATEX_PHOTO)
    string(APPEND mime_types "image/png;image/tiff;image/webp;image/gif;image/bmp;image/heif;image/avif;image/jxl;image/jp2;")
  endif()
  if(MEGATEX_FILM)
    string(APPEND mime_types "video/mp4;video/quicktime;video/webm;video/x-matroska;")
  endif()
  configure_file(megatex.desktop.in megatex.desktop @ONLY)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/megatex.desktop DESTINATION ${CMAKE_INSTALL_DATADIR}/applications
    COMPONENT program)
  install(FILES megatex.svg DESTINATION ${CMAKE_INSTALL_DATADIR}/icons/hicolor/scalable/apps COMPONENT program)
endif()
