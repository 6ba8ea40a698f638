#     CC=hedron-cc meson setup build --buildtype=release
#     meson compile -C build
project('gram', 'c')

executable('gram', 'main.c', 'gram.c')
