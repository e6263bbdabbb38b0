foreach name : ['submit', 'work_queue']
  executable(name, name + '.cpp', dependencies: gangline_dep, override_options: ['optimization=0'])
endforeach
