/* usage SECONDS FILE PROGRAM [ARGUMENT...]: runs a program for at most so much CPU time. Writes its
 * CPU and wall time in seconds, and its peak memory in kB, to FILE. time(1) is too coarse. */
#include <glib.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    FAILED = 127,
    SIGNALLED = 128,
};

static double seconds(struct timeval time)
{
    return (double)time.tv_sec + (double)time.tv_usec / G_USEC_PER_SEC;
}

int main(int argc, char **argv)
{
    if (argc < 4)
        return FAILED;
    const gint64 start = g_get_monotonic_time();
    const pid_t child = fork();
    if (!child) {
        const rlim_t limit = strtoul(argv[1], NULL, 10);
        setrlimit(RLIMIT_CPU, &(struct rlimit){limit, limit});
        execvp(argv[3], argv + 3);
        _exit(FAILED);
    }
    int status;
    struct rusage used;
    if (child < 0 || wait4(child, &status, 0, &used) < 0)
        return FAILED;
    const double wall = (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC;
    FILE *file = fopen(argv[2], "w");
    if (!file)
        return FAILED;
    fprintf(file, "%f %f %ld\n", seconds(used.ru_utime) + seconds(used.ru_stime), wall,
            used.ru_maxrss);
    if (fclose(file))
        return FAILED;
    return WIFEXITED(status) ? WEXITSTATUS(status) : SIGNALLED + WTERMSIG(status);
}
