executable('submit', 'submit.cpp', dependencies: gangline_dep, override_options: ['optimization=0'])
