foreach name : ['cost-labels', 'my-scheduler']
  shared_module(name, name + '.cpp', override_options: ['optimization=0'], kwargs: plugin_defaults)
endforeach
