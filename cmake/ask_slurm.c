/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Has the libslurmfull.so that is named print its version, as Slurm's commands do for -V. */
#include <dlfcn.h>
#include <stdio.h>

int main(int argc, char** argv) {
    void* library = dlopen(argv[argc - 1], RTLD_LAZY);
    void* print_version = library != NULL ? dlsym(library, "print_slurm_version") : NULL;
    if (print_version == NULL) {
        fputs(dlerror(), stderr);
        return 1;
    }
    ((void (*)(void))print_version)();
    return 0;
}
