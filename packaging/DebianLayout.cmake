# Run by CPack on the staged files. Debian compresses man pages, and its zsh has its own folder for packages.
set(share ${CPACK_TEMPORARY_DIRECTORY}/program/usr/share)
if(CPACK_GENERATOR STREQUAL "DEB" AND EXISTS ${share}/man)
  execute_process(COMMAND gzip -9nr ${share}/man COMMAND_ERROR_IS_FATAL ANY)
  file(RENAME ${share}/zsh/site-functions ${share}/zsh/vendor-completions)
endif()
