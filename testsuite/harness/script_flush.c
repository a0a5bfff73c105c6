// SPDX-License-Identifier: GPL-2.0-or-later
// Preloaded into a test's slurmctld before Slurm 24.11.6, under any plugin.
//
// To stop or reconfigure, slurmctld asks its child slurmscriptd to end all scripts, and only then
// begins to wait for the answer. If the answer comes in between, as it can on a busy machine,
// slurmctld waits for ever. So the child here answers only once its parent has gone to sleep.

#define _GNU_SOURCE
#include <dlfcn.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static int parent_is_busy(void) {
    char path[64];
    char line[256] = "";
    snprintf(path, sizeof path, "/proc/%d/stat", getppid());
    FILE* const file = fopen(path, "r");
    if (file == NULL) return 0;
    const char* const name_end = fgets(line, sizeof line, file) != NULL ? strrchr(line, ')') : NULL;
    fclose(file);
    return name_end != NULL && (name_end[2] == 'R' || name_end[2] == 'D');
}

void track_script_flush(void) {
    // slurmctld calls this from its first thread, and slurmscriptd from a new one.
    while (gettid() != getpid() && parent_is_busy()) poll(NULL, 0, 1);
    ((void (*)(void))dlsym(RTLD_NEXT, "track_script_flush"))();
}
