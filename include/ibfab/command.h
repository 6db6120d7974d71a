/* The command table, from which the command line and the Tcl package are both built:
 * typed options in, a result out. */
#pragma once

#include <ibfab/context.h>
#include <ibfab/routing.h>

IBF_BEGIN_PUBLIC

typedef enum {
    IBF_OPTION_FLAG,
    IBF_OPTION_INTEGER,
    IBF_OPTION_NUMBER,
    IBF_OPTION_TEXT,
    IBF_OPTION_PATH,
    IBF_OPTION_FABRIC, /* a path, or a fabric in memory */
    IBF_OPTION_TABLES, /* a path, or a routing in memory */
} IbfOptionType;

typedef struct {
    const char *name;
    const char *value_name; /* stands for the value in help */
    const char *help;
    int64_t min, max; /* of an integer or a number */
    IbfOptionType type;
    char letter;     /* its short form, or 0 */
    bool positional; /* given by its place, not by its name */
    bool required;
    bool repeated; /* may be given several times */
    bool written;  /* a path that the command writes, and does not read */
    /* Of a folder that is read, a regular expression for the files that count. With NULL, all files
     * in it and below it do. No output may replace one. */
    const char *files;
} IbfOption;

typedef struct IbfCall IbfCall;
typedef struct IbfResult IbfResult;

typedef struct {
    const char *name;
    const char *summary;
    const char *description;
    const char *example;             /* the arguments of a call that works in the source tree */
    const IbfOption *const *options; /* ends with NULL */
    bool (*run)(const IbfCall *call, IbfResult *result, GError **error);
    void (*reserved)(void); /* always NULL */
    const char *table;      /* the key of the rows that --csv prints; NULL: the findings */
    bool findings_apart;    /* its text has a fixed format, with no room for findings */
    bool gives_verdict;     /* its data has "verdict" */
} IbfCommand;

/* The commands, in order; NULL past the last. */
const IbfCommand *ibf_command_at(unsigned index);
const IbfCommand *ibf_command_find(const char *name, GError **error);

/* A command's own options and then those that all commands share; NULL past the last. */
const IbfOption *ibf_command_option_at(const IbfCommand *command, unsigned index);
const IbfOption *ibf_command_find_option(const IbfCommand *command, const char *name,
                                         GError **error);

/* A call collects a command's arguments. It borrows the context. */
IbfCall *ibf_call_new(const IbfCommand *command, IbfContext *context);
void ibf_call_free(IbfCall *call);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(IbfCall, ibf_call_free)

/* Sets an option from text, which for a flag is true, false, yes, no, 1 or 0. */
bool ibf_call_set(IbfCall *call, const char *option, const char *value, GError **error);

/* These two borrow the value. The command does not change it. */
bool ibf_call_set_fabric(IbfCall *call, const char *option, const IbfFabric *fabric,
                         GError **error);
bool ibf_call_set_routing(IbfCall *call, const char *option, IbfRouting *routing, GError **error);

/* The first option that goes by its place and still takes a value, or NULL. */
const IbfOption *ibf_call_next_positional(const IbfCall *call);

/* Loads what "load-engine" gives, and each "[NAME=]KIND:FILE" in "engine", which it replaces there
 * by its name. This runs code, so call it only for options that the user has typed. */
bool ibf_call_load_engines(IbfCall *call, GError **error);

/* Makes relative paths start in this folder. */
void ibf_call_set_directory(IbfCall *call, const char *directory);

/* Runs the command, and writes the file that the shared "output" option names, if any. A fault in
 * the fabric is a finding of the result, not an error. The caller frees the result. */
IbfResult *ibf_call_run(const IbfCall *call, GError **error);
void ibf_result_free(IbfResult *result);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(IbfResult, ibf_result_free)

typedef enum {
    IBF_RENDER_TEXT,
    IBF_RENDER_JSON,
    IBF_RENDER_CSV,
} IbfRendering;

/* The rendering that the call's options ask for, and whether they send it to a file. */
IbfRendering ibf_call_rendering(const IbfCall *call);
bool ibf_call_writes_file(const IbfCall *call);

/* An object, with the findings under "findings". The result keeps both. */
const json_t *ibf_result_data(const IbfResult *result);
const IbfFindings *ibf_result_findings(const IbfResult *result);

/* Does the rendering leave out the findings, which a front should then show beside it? */
bool ibf_result_omits_findings(const IbfResult *result, IbfRendering rendering);

/* The caller frees the text of these two. */
char *ibf_result_render(const IbfResult *result, IbfRendering rendering);
char *ibf_findings_to_text(const IbfFindings *findings);

/* The text rendering, with colours and with bar charts in UTF-8 if they are asked for. A text of
 * fixed format, such as a .stat file, stays plain. The caller frees it. */
char *ibf_result_render_for_terminal(const IbfResult *result, bool colour, bool bars);

IBF_END_PUBLIC
