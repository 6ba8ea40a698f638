# find_package(Hedron) defines
#
#   hedron_optimize(<target> [OPTIONS <option>...])
#
# which makes clang or flang load Hedron for the target's sources. Call it after the target's LTO settings.

if(CMAKE_VERSION VERSION_LESS 3.21)
  message(FATAL_ERROR "Hedron needs CMake 3.21 or later")
endif()
find_program(HEDRON_NODE NAMES node nodejs REQUIRED)

# Runs a hedron command for one LLVM version, with the options in its environment, in the folder of the compiler.
function(_hedron_ask result version options)
  set(folder "${CMAKE_CURRENT_BINARY_DIR}")
  if(CMAKE_GENERATOR MATCHES Ninja)
    set(folder "${CMAKE_BINARY_DIR}")
  endif()
  execute_process(
    WORKING_DIRECTORY "${folder}"
    COMMAND "${CMAKE_COMMAND}" -E env "HEDRON_OPTIONS=${options}"
            "${HEDRON_NODE}" "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../bin/hedron.js" ${ARGN} --llvm ${version}
    OUTPUT_VARIABLE output OUTPUT_STRIP_TRAILING_WHITESPACE RESULT_VARIABLE status)
  if(NOT status EQUAL 0)
    message(FATAL_ERROR "hedron ${ARGV3} failed")
  endif()
  set(${result} "${output}" PARENT_SCOPE)
endfunction()

# Makes the build configure again when the fingerprint may have changed.
function(_hedron_watch version options)
  _hedron_ask(lines ${version} "${options}" fingerprint --files)
  string(REPLACE "\n" ";" paths "${lines}")
  foreach(path IN LISTS paths)
    if(IS_DIRECTORY "${path}")
      file(GLOB unused CONFIGURE_DEPENDS "${path}/*.jscop*")
    elseif(EXISTS "${path}")
      set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${path}")
    else()
      file(GLOB unused CONFIGURE_DEPENDS "${path}")
    endif()
  endforeach()
endfunction()

# Puts the options in the environment of the target's compiler or linker, ahead of a launcher such as ccache.
function(_hedron_launch target property options)
  get_property(launcher TARGET ${target} PROPERTY ${property})
  set_property(TARGET ${target} PROPERTY ${property} "${CMAKE_COMMAND}" -E env "HEDRON_OPTIONS=${options}" ${launcher})
endfunction()

# Collects the flags that the target has so far. CMake's interprocedural optimization is ThinLTO under clang.
function(_hedron_flags_of result target language)
  set(flags "${CMAKE_${language}_FLAGS} ${CMAKE_EXE_LINKER_FLAGS}")
  foreach(property COMPILE_OPTIONS LINK_OPTIONS LINK_LIBRARIES)
    get_property(value TARGET ${target} PROPERTY ${property})
    string(APPEND flags " ${value}")
  endforeach()
  foreach(configuration "" ${CMAKE_BUILD_TYPE} ${CMAKE_CONFIGURATION_TYPES})
    string(TOUPPER "_${configuration}" suffix)
    string(REGEX REPLACE "^_$" "" suffix "${suffix}")
    get_property(interprocedural TARGET ${target} PROPERTY INTERPROCEDURAL_OPTIMIZATION${suffix})
    string(APPEND flags " ${CMAKE_${language}_FLAGS${suffix}}")
    if(interprocedural)
      string(APPEND flags " -flto=thin")
    endif()
  endforeach()
  set(${result} "${flags}" PARENT_SCOPE)
endfunction()

# Hedron works at -O2 and -O3. Some versions of CMake give flang neither, even in a Release build.
function(_hedron_check_level target)
  get_property(sources TARGET ${target} PROPERTY SOURCES)
  get_property(options TARGET ${target} PROPERTY COMPILE_OPTIONS)
  if(NOT CMAKE_Fortran_COMPILER_ID STREQUAL "LLVMFlang" OR NOT sources MATCHES "\\.[fF]([0-9][0-9]|or|OR|pp|PP)?(;|$)")
    return()
  endif()
  foreach(configuration ${CMAKE_BUILD_TYPE} ${CMAKE_CONFIGURATION_TYPES})
    string(TOUPPER "${configuration}" name)
    if(name MATCHES "^REL" AND NOT "${CMAKE_Fortran_FLAGS} ${CMAKE_Fortran_FLAGS_${name}} ${options}" MATCHES "-O([2-9]|fast)")
      message(WARNING "Hedron optimizes no Fortran loop of ${target}, since the ${configuration} type gives flang no -O2 or -O3. "
                      "Configure with -DCMAKE_Fortran_FLAGS_${name}=-O3")
    endif()
  endforeach()
endfunction()

# Joins the arguments into the text of HEDRON_OPTIONS. An argument is one option, or several with spaces between them.
function(_hedron_options_text result)
  string(REGEX REPLACE " +(--?(polly|hedron))" ";\\1" options "${ARGN}")
  set(words "")
  foreach(option IN LISTS options)
    string(STRIP "${option}" option)
    # The compiler runs in another folder.
    if(option MATCHES "^--?hedron-tuning=(.+)")
      get_filename_component(tuning "${CMAKE_MATCH_1}" ABSOLUTE)
      set(option "-hedron-tuning=${tuning}")
    endif()
    if(option MATCHES "^([^=]*=)(.* .*)")
      set(option "${CMAKE_MATCH_1}'${CMAKE_MATCH_2}'")
    endif()
    list(APPEND words "${option}")
  endforeach()
  list(JOIN words " " text)
  set(${result} "${text}" PARENT_SCOPE)
endfunction()

function(hedron_optimize target)
  cmake_parse_arguments(PARSE_ARGV 1 given "" "" OPTIONS)
  if(given_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "hedron_optimize takes a target and OPTIONS, not '${given_UNPARSED_ARGUMENTS}'")
  endif()
  _hedron_options_text(options ${given_OPTIONS})

  set(all_flags "")
  set(plugin "")
  foreach(language C CXX Fortran)
    if(NOT CMAKE_${language}_COMPILER_ID MATCHES "^(Clang|LLVMFlang)$")
      continue()
    endif()
    string(REGEX MATCH "^[0-9]+" version "${CMAKE_${language}_COMPILER_VERSION}")
    _hedron_ask(plugin ${version} "${options}" plugin-path)
    # The flags hold the fingerprint, so that neither the build tool nor ccache keeps a stale object.
    _hedron_ask(flags ${version} "${options}" flags)
    string(REGEX MATCH "^-fpass-plugin=(.*-([0-9a-f]+)\\.so)" unused "${flags}")
    set(alias "${CMAKE_MATCH_1}")
    set(fingerprint "${CMAKE_MATCH_2}")
    string(REGEX REPLACE " (-Rpass[^ /]*)$" ";\\1" flags "${flags}")
    _hedron_watch(${version} "${options}")
    target_compile_options(${target} BEFORE PRIVATE "$<$<COMPILE_LANGUAGE:${language}>:${flags}>")
    _hedron_launch(${target} ${language}_COMPILER_LAUNCHER "${options}")
    _hedron_launch(${target} ${language}_LINKER_LAUNCHER "${options}")
    _hedron_flags_of(flags ${target} ${language})
    string(APPEND all_flags " ${flags}")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${alias}")
  endforeach()
  if(NOT plugin)
    message(FATAL_ERROR "hedron_optimize needs clang or flang; configure a new build folder with CC=clang-19 CXX=clang++-19")
  endif()

  _hedron_check_level(${target})

  # A static library is linked by its users, so they inherit what follows.
  get_property(type TARGET ${target} PROPERTY TYPE)
  set(link_options LINK_OPTIONS)
  set(link_libraries LINK_LIBRARIES)
  if(type MATCHES "STATIC|OBJECT")
    set(link_options INTERFACE_LINK_OPTIONS)
    set(link_libraries INTERFACE_LINK_LIBRARIES)
  endif()
  # ThinLTO optimizes loops in the linker, and only lld can load a pass plugin.
  if(all_flags MATCHES "-flto=thin")
    _hedron_ask(unused ${version} "${options}" flags --lto)
    # The seed is for the key of the linker's cache.
    set_property(TARGET ${target} APPEND PROPERTY ${link_options}
                 -fuse-ld=lld "LINKER:--load-pass-plugin=${plugin}" "LINKER:--mllvm=-rng-seed=0x${fingerprint}")
  endif()
  # Two OpenMP runtimes in one program would compete, and libomp has libgomp's interface too.
  if(options MATCHES "-polly-parallel(=true|=1)?( |$)" AND NOT all_flags MATCHES "OpenMP::|-fopenmp([ ;=]|$)|(^|[ ;]|-l|lib)i?g?omp5?([ ;.]|$)")
    set_property(TARGET ${target} APPEND PROPERTY ${link_libraries} gomp)
  endif()
endfunction()
