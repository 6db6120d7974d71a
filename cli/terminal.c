#include "cli/terminal.h"

#include <langinfo.h>
#include <locale.h>
#include <unistd.h>

static bool is_terminal(FILE *stream)
{
    return isatty(fileno(stream)) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
}

static bool takes_colour(FILE *stream)
{
    const char *refusal = g_getenv("NO_COLOR");
    return is_terminal(stream) && !(refusal && *refusal);
}

/* The program itself stays in the C locale. */
static bool takes_blocks(void)
{
    const locale_t locale = newlocale(LC_CTYPE_MASK, "", NULL);
    if (!locale)
        return false;
    const bool unicode = g_str_equal(nl_langinfo_l(CODESET, locale), "UTF-8");
    freelocale(locale);
    return unicode;
}

void cli_print_findings(const IbfFindings *findings)
{
    g_autofree char *text = ibf_findings_to_text(findings);
    g_autofree char *coloured = *text && takes_colour(stderr) ? ibf_text_coloured(text) : NULL;
    fputs(coloured ? coloured : text, stderr);
}

void cli_print_result(const IbfResult *result, IbfRendering rendering)
{
    g_autofree char *text =
        rendering == IBF_RENDER_TEXT && is_terminal(stdout)
            ? ibf_result_render_for_terminal(result, takes_colour(stdout), takes_blocks())
            : ibf_result_render(result, rendering);
    fputs(text, stdout);
}
