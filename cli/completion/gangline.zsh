#compdef gangline
# Completion for gangline. In ~/.zshrc, after compinit: source <(gangline completion zsh)

_gangline() {
  local -a lines
  lines=("${(@f)$(${~words[1]} __complete "${(@)words[2,CURRENT]}" 2>/dev/null)}")
  compset -P '--[^=]#='
  if [[ $lines[-1] == :0 ]]; then
    _files
  else
    lines=("${(@)${(@)lines[1,-2]%$'\t'}/$'\t'/:}")
    _describe gangline lines
  fi
}

if [[ $funcstack[1] == _gangline ]]; then _gangline "$@"; else compdef _gangline gangline; fi
