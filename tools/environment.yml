# All that builds and tests ascendtool, without root, on any Linux: see docs/install.md.
name: ascendtool
channels:
  - conda-forge
  - nodefaults
dependencies:
  - gxx
  - cmake
  - ninja
  - pkg-config
  - cli11
  - cpp-httplib
  - eigen
  - fmt
  - libhwy
  - libsqlite
  - minizip
  - nlohmann_json
  - protozero
  - simdjson
  - spdlog >=1.12  # older builds bring a copy of fmt, which clashes with ours
  - yaml-cpp
  - zlib
  - zstd
  # Remove this to build against the cluster's own MPI.
  - openmpi
  # For the tests alone.
  - benchmark
  - gmock
  - gtest
  - numpy
