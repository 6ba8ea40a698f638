// The C library's errno, for the services that need that library anyway.
#pragma once

#if defined(__APPLE__) || defined(__FreeBSD__) || defined(__DragonFly__)
#define errno_address __error
#elif defined(__ANDROID__) || defined(__NetBSD__) || defined(__OpenBSD__) || defined(__CYGWIN__)
#define errno_address __errno
#elif defined(__sun)
#define errno_address ___errno
#elif defined(_WIN32)
#define errno_address _errno
#else
#define errno_address __errno_location
#endif

int *errno_address(void);
#define errno (*errno_address())
