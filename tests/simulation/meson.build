# Optimised, unlike the tests, so that ten thousand schedules take seconds.
simulation = static_library(
  'simulation',
  files('schedule.cpp', 'world.cpp'),
  include_directories: [private_includes, include_directories('..')],
  dependencies: gangline_dep,
)
