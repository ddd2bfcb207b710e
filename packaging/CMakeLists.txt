# Two install components: `program` for users, and `development` for hosts.
include(GNUInstallDirs)

include(Libraries.cmake)
if(MEGATEX_PROGRAM)
  include(Program.cmake)
endif()
if(PROJECT_IS_TOP_LEVEL)
  include(Packages.cmake)
endif()
