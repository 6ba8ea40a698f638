# The compiler commands. The shell itself becomes the compiler, which so gets the very bytes of its arguments and its
# environment, and the descriptors, signals and limits of the command. Node only says how: see src/commands/compile.ts.
# Starting Node takes longer than compiling a small file, so src/driver/shortcut.ts notes the answer for later commands.
# Variables have a prefix, so that none of the user's exported ones changes. All of it must also work under
# `set -eu`, which bash inherits from an exported SHELLOPTS.

# Returns only if the arguments are those of another command.
hedron_launch() {
  hedron_llvm=${HEDRON_LLVM-} hedron_kind= hedron_chosen=
  while [ $# -gt 0 ]; do
    case $1 in
    --llvm) [ -n "${2-}" ] || break; hedron_chosen=$2 && shift ;;
    --llvm=?*) hedron_chosen=${1#*=} ;;
    cc | c++ | fc) [ -z "$hedron_kind" ] || break; hedron_kind=$1 ;;
    *) break ;;
    esac
    shift
  done
  [ -n "$hedron_kind" ] && [ "$*" != --help ] || return

  case "$* " in *'.i '* | *'.ii '* | *cpp-output*) hedron_evade_ccache "$@" ;; esac

  hedron_note= hedron_heading= hedron_key= hedron_farm=
  # See src/driver/farm.ts. Reading a file starts no process.
  read -r hedron_farm 2>/dev/null </proc/$PPID/comm
  case $hedron_farm in
  distcc | distccd) ;;
  *) hedron_farm= && hedron_name_note "$@" && hedron_read_note && hedron_run_as_noted "$@" ;;
  esac

  for hedron_free in 9 8 7 6 5 4 3; do [ -e /dev/fd/$hedron_free ] || break; done
  hedron_script=$(
    { for hedron_word in ${hedron_chosen:+"--llvm=$hedron_chosen"} "$@"; do printf '%s\0' "$hedron_word"; done; } 2>/dev/null |
      node -- "${hedron_bin%/*}/hedron.js" --launcher "$hedron_kind" $hedron_free "$hedron_note" "$hedron_heading" "$hedron_key" "$hedron_farm"
  ) || exit
  # A wrapper around Node may have printed something first.
  eval "${hedron_script#*"# hedron script"}"
  exit
}

# ccache does not preprocess what is preprocessed, so it would never see the fingerprint. It stores no empty object:
# given one, it runs the same command again in its own place, and that run compiles.
hedron_evade_ccache() {
  case $(readlink "/proc/$PPID/exe" 2>/dev/null) in */ccache) ;; *) return 0 ;; esac
  hedron_output= hedron_last=
  for hedron_word; do
    [ "$hedron_word" != -E ] || return 0
    [ "$hedron_last" != -o ] || hedron_output=$hedron_word
    hedron_last=$hedron_word
  done
  case $hedron_output in '' | /dev/*) return 0 ;; esac
  : >"$hedron_output"
  exit
}

# Fails for each argument that Node would take out, or answer with flags of its own.
hedron_name_note() {
  hedron_native= hedron_lto= hedron_compiles= hedron_preprocesses= hedron_last=
  for hedron_word; do
    case $hedron_word in
    @* | -cc1* | -fc1 | --llvm* | -polly* | --polly* | -hedron-* | --hedron-* | -mllvm=*) return 1 ;;
    -march=native | -mcpu=native) hedron_native=-native ;;
    -march=* | -mcpu=*) hedron_native= ;;
    -flto*) hedron_lto=1 ;;
    -c | -S) case $hedron_last in -X*) ;; *) hedron_compiles=1 ;; esac ;;
    -E) case $hedron_last in -X*) ;; *) hedron_compiles=1 hedron_preprocesses=-E ;; esac ;;
    esac
    hedron_last=$hedron_word
  done
  [ -z "$hedron_lto" ] || [ -n "$hedron_compiles" ] || return

  # The boot stands for the machine, whose cache sizes are in the note.
  read -r hedron_boot 2>/dev/null </proc/sys/kernel/random/boot_id || return
  hedron_cache=${HEDRON_CACHE:-${XDG_CACHE_HOME:-${HOME-}/.cache}/hedron}
  hedron_note=$hedron_cache/shortcut-$hedron_kind$hedron_native$hedron_preprocesses
  hedron_heading="# $hedron_boot"
  hedron_key="${hedron_bin%/*}|${hedron_chosen:-$hedron_llvm}|${PATH-}|${HEDRON_NODE-}|${HEDRON_OPTIONS-}"
}

# A note's first line has its heading and some files to stamp, with tabs between them. The rest is a script, because
# `read` makes a system call for each byte. It runs only from a folder that src/toolchain/cache.ts would trust, and the
# heading keeps any other text from being run. It is one group in braces, so a note that is cut short does nothing.
hedron_read_note() {
  [ -f "$hedron_note" ] && [ -O "$hedron_note" ] && IFS='	' read -r hedron_first hedron_files <"$hedron_note" &&
    [ "$hedron_first" = "$hedron_heading" ] || return
  # Another locale may sort otherwise, or print a decimal comma.
  hedron_stamps=$(
    export LC_ALL=C
    set -- "$hedron_cache" "${hedron_bin%/*/*/*}"/registration/native/*
    set -f && IFS='	' && set -- "$@" $hedron_files && IFS=:
    exec stat -L --printf '%a,%u,%i,%s,%.9Z ' -- "$@" ${PATH-} 2>/dev/null
  )
  hedron_folder=${hedron_stamps%% *} hedron_stamps=${hedron_stamps#* }
  case ${hedron_folder%%,*} in *[0145][0145]) ;; *) return 1 ;; esac
  case ${hedron_folder#*,} in 0,*) ;; *) [ -O "$hedron_cache" ] || return ;; esac
  if [ -L "$hedron_cache" ]; then
    case $(stat -c %u -- "$hedron_cache") in 0 | "$(id -u)") ;; *) return 1 ;; esac
  fi
  hedron_run_as_noted() { :; }
  command . "$hedron_note" 2>/dev/null
}
