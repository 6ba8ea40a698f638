# Starting Node takes longer than compiling a small file. So the commands in bin/ begin as shell scripts, and this one
# runs the compiler at once if an earlier command, in Node, has noted how. src/driver/shortcut.ts writes the note.
# Variables have a prefix, so that none of the user's exported ones changes. All of it must also work under
# `set -eu`, which bash inherits from an exported SHELLOPTS.

hedron_take_shortcut() {
  unset HEDRON_SHORTCUT
  case ${1-} in cc | c++ | fc) hedron_kind=$1 && shift ;; *) return ;; esac
  hedron_llvm=${HEDRON_LLVM-}
  case ${1-} in
  --llvm) [ -n "${2-}" ] && hedron_llvm=$2 && shift 2 || return ;;
  --llvm=?*) hedron_llvm=${1#*=} && shift ;;
  esac

  # Node must see each argument that it would take out, or answer with flags of its own.
  hedron_native= hedron_lto= hedron_compiles=
  for hedron_word; do
    case $hedron_word in
    @* | --help | --llvm* | -polly* | --polly* | -hedron-* | --hedron-*) return ;;
    -march=native | -mcpu=native) hedron_native=-native ;;
    -march=* | -mcpu=*) hedron_native= ;;
    -flto*) hedron_lto=1 ;;
    -c) hedron_compiles=1 ;;
    esac
  done
  [ -z "$hedron_lto" ] || [ -n "$hedron_compiles" ] || return

  # The boot stands for the machine, whose cache sizes are in the note.
  read -r hedron_boot 2>/dev/null </proc/sys/kernel/random/boot_id || return
  export HEDRON_SHORTCUT="${HEDRON_CACHE:-${XDG_CACHE_HOME:-${HOME-}/.cache}/hedron}/shortcut-$hedron_kind$hedron_native"
  export HEDRON_SHORTCUT_HEADING="# $hedron_boot"
  export HEDRON_SHORTCUT_KEY="${hedron_bin%/*}|$hedron_llvm|${PATH-}|${HEDRON_OPTIONS-}"
  [ -f "$HEDRON_SHORTCUT" ] && [ -O "$HEDRON_SHORTCUT" ] || return

  # The note is a script, because `read` makes a system call for each byte. Its heading keeps any other text from being
  # run. It is one group in braces, so a note that is cut short does nothing.
  read -r hedron_heading <"$HEDRON_SHORTCUT" && [ "$hedron_heading" = "$HEDRON_SHORTCUT_HEADING" ] || return
  hedron_run_as_noted() { :; }
  command . "$HEDRON_SHORTCUT" 2>/dev/null && hedron_run_as_noted "$@"
}
