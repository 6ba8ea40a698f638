#     CC=clang-19 cmake -B build -DCMAKE_BUILD_TYPE=Release -DHedron_DIR="$(hedron cmake-dir)"
#     cmake --build build
cmake_minimum_required(VERSION 3.21)
project(gram C)

set(GRAM_OPTIONS "" CACHE STRING "Hedron's options, such as -polly-parallel")

find_package(Hedron REQUIRED)
add_executable(gram main.c gram.c)
hedron_optimize(gram OPTIONS ${GRAM_OPTIONS})
