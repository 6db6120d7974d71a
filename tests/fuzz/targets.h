/* One target for each parser. libFuzzer runs them (main.c), and tests/unit/corpus.c replays the
 * inputs in tests/fuzz/corpus/TARGET/. */
#pragma once

#include <ibfab/ibfab.h>

typedef struct FuzzRun FuzzRun;

typedef struct {
    const char *name;
    const char *file; /* the name that the input goes by */
    void (*run)(FuzzRun *run);
    /* A command, and pairs of option and value. "@" is the input's file, and "%" its text. */
    const char *call;
} FuzzTarget;

/* Ends with {0}. */
extern const FuzzTarget fuzz_targets[];

struct FuzzRun {
    const FuzzTarget *target;
    const char *folder; /* empty, for the target to write in */
    const char *data;
    size_t size;
    char *refusal; /* why the product did not take the input, or NULL */
    char *fault;   /* a promise that it broke, or NULL */
};

/* Fills in the run's refusal and fault. Runs from the top of the source tree. */
void fuzz_run(FuzzRun *run);
void fuzz_run_clear(FuzzRun *run);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(FuzzRun, fuzz_run_clear)
