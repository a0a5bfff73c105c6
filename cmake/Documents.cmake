# SPDX-License-Identifier: GPL-2.0-or-later

# Installs the manual, the man pages, the examples and shell completion. The manual keeps the
# checkout's layout, so that its links hold.
install(FILES README.md COPYING TYPE DOC)
install(DIRECTORY doc etc TYPE DOC PATTERN man EXCLUDE PATTERN fairway.bash EXCLUDE)

file(GLOB pages CONFIGURE_DEPENDS doc/man/*.[1-8])
foreach(page IN LISTS pages)
  string(REGEX MATCH ".$" section ${page})
  install(FILES ${page} DESTINATION ${CMAKE_INSTALL_MANDIR}/man${section})
endforeach()

install(FILES etc/fairway.bash RENAME fairway
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
