# All that the build needs, for a machine on which you are not root. See docs/install.md.
name: ibfab
channels:
  - conda-forge
  - nodefaults
dependencies:
  - c-compiler
  - binutils
  - make
  - pkg-config
  - glib
  - jansson
  - libarchive
  - libedit
  - libxml2-devel
  - metis
  - tk 8.6.*
  - zlib
  # Named by the pkg-config files of those.
  - expat
  - liblzma-devel
