#include "ibsim/base/error.h"

#include <inttypes.h>
#include <string.h>

typedef struct {
    uint32_t line;
    char *cause;
} Problem;

GQuark ibf_error_quark(void)
{
    return g_quark_from_static_string("ibf-error-quark");
}

char *ibf_printable(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    GString *out = g_string_sized_new(strlen(valid));
    const char *copied = valid;
    for (const char *c = valid; *c; c++) {
        const unsigned char byte = (unsigned char)*c;
        const bool high_control = byte == 0xC2 && (unsigned char)c[1] < 0xA0;
        if (!high_control && (!g_ascii_iscntrl(byte) || byte == '\n' || byte == '\t'))
            continue;
        g_string_append_len(out, copied, c - copied);
        g_string_append(out, "\uFFFD");
        c += high_control;
        copied = c + 1;
    }
    return g_string_free(g_string_append(out, copied), FALSE);
}

static void clear_problem(void *problem)
{
    g_free(((Problem *)problem)->cause);
}

void ibf_problems_add(IbfProblems *problems, uint32_t line, const char *format, ...)
{
    if (problems->count++ >= IBF_MAX_PROBLEMS)
        return;
    if (!problems->entries) {
        problems->entries = g_array_new(FALSE, FALSE, sizeof(Problem));
        g_array_set_clear_func(problems->entries, clear_problem);
    }
    va_list arguments;
    va_start(arguments, format);
    const Problem problem = {line, g_strdup_vprintf(format, arguments)};
    va_end(arguments);

    guint at = problems->entries->len;
    while (at > 0 && g_array_index(problems->entries, Problem, at - 1).line > line)
        at--;
    g_array_insert_val(problems->entries, at, problem);
}

void ibf_problems_take(IbfProblems *problems, uint32_t line, GError **cause)
{
    ibf_problems_add(problems, line, "%s", (*cause)->message);
    g_clear_error(cause);
}

bool ibf_problems_check(const IbfProblems *problems, GError **error)
{
    if (problems->count == 0)
        return true;
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < problems->entries->len; i++) {
        const Problem *problem = &g_array_index(problems->entries, Problem, i);
        g_string_append_printf(text, "%s%s", i ? "\n" : "", problems->file);
        if (problem->line)
            g_string_append_printf(text, ":%" PRIu32, problem->line);
        g_string_append_printf(text, ": %s", problem->cause);
    }
    if (problems->count > IBF_MAX_PROBLEMS)
        g_string_append_printf(text, "\n%s: and %" PRIu64 " more errors", problems->file,
                               problems->count - IBF_MAX_PROBLEMS);
    g_autofree char *printable = ibf_printable(text->str);
    return ibf_set_error(error, IBF_ERROR_INPUT, "%s", printable);
}

void ibf_problems_clear(IbfProblems *problems)
{
    g_clear_pointer(&problems->entries, g_array_unref);
    problems->count = 0;
}
