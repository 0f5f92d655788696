# shellcheck shell=bash
# Bash completion for pfnl. It asks pfnl itself for the commands, options and values.

# Offers each line of the input that begins with $word. Run names stay text: none is expanded.
_pfnl_offer() {
	local candidate

	while IFS= read -r candidate; do
		printf -v candidate %q "$candidate"
		[[ $candidate != "$word"* ]] || COMPREPLY+=("${listed-}$candidate")
	done
}

_pfnl_files() { compopt -o default 2>/dev/null || :; }

# usage: _pfnl_value OPTION ARGUMENT DESCRIPTION...   as a line of the help has them
_pfnl_value() {
	local listed='' choices=${*:3}

	case $1:$2 in
	--app*)
		[[ $help != *'[RUN'* ]] || _pfnl_offer < <("$pfnl" --values run 2>/dev/null)
		_pfnl_files
		;;
	*:LIST)
		listed=${word%"${word##*,}"} word=${word##*,}
		_pfnl_offer < <("$pfnl" --values "${1#--}" 2>/dev/null)
		;;
	--format:* | --processor:*)
		choices=${choices%%;*} choices=${choices##*: }
		_pfnl_offer < <(tr -s ', ' '\n' <<<"${choices/ or /,}")
		;;
	*:[a-z]*\|*) _pfnl_offer <<<"${2//|/$'\n'}" ;;
	*:FILE) _pfnl_files ;;
	esac
}

_pfnl() {
	local pfnl=${COMP_WORDS[0]/#\~/$HOME} word=${COMP_WORDS[COMP_CWORD]}
	local before=${COMP_WORDS[COMP_CWORD - 1]} help i
	local -a option

	COMPREPLY=()
	if ((COMP_CWORD == 1)) || [[ $COMP_CWORD == 2 && $before == help ]]; then
		_pfnl_offer < <("$pfnl" --help | awk '/^  [a-z]/ { print $1 }')
		return
	fi
	help=$("$pfnl" "${COMP_WORDS[1]}" --help 2>/dev/null) || return 0
	for ((i = 2; i < COMP_CWORD; i++)); do
		[[ ${COMP_WORDS[i]} == -- && $help == *COMMAND...* ]] || continue
		if declare -F _command_offset >/dev/null; then
			_command_offset $((i + 1))
		else
			_pfnl_files
		fi
		return
	done

	# Bash makes three words of --path=DRd.
	[[ $word != = ]] || word=''
	[[ $before != = ]] || before=${COMP_WORDS[COMP_CWORD - 2]}
	read -ra option < <(grep -F -- "  $before " <<<"$help" | grep '^  --[^ ]* [^ ]')
	if [[ ${option[0]-} == "$before" ]]; then
		_pfnl_value "${option[@]}"
	elif [[ $word != -* && ${help%%$'\n'*} == *RUN* ]]; then
		_pfnl_offer < <("$pfnl" --values run 2>/dev/null)
		_pfnl_files
	elif [[ $word != -* && ${help%%$'\n'*} == *FILE* ]]; then
		_pfnl_files
	else
		_pfnl_offer < <(awk '/^  --/ { print $1 }' <<<"$help")
	fi
}

complete -F _pfnl pfnl
