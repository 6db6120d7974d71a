#include "cli/terminal.h"

#include <langinfo.h>
#include <locale.h>
#include <unistd.h>

#include "commands/call/call.h"
#include "ibsim/base/text/text.h"
#include "report/text/terminal.h"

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

void cli_print_text(FILE *stream, const char *text)
{
    g_autofree char *coloured = *text && takes_colour(stream) ? ibf_text_coloured(text) : NULL;
    fputs(coloured ? coloured : text, stream);
}

void cli_print_result_text(const IbfResult *result)
{
    g_autofree char *text = ibf_result_render(result, IBF_RENDER_TEXT);
    if (ibf_result_omits_findings(result, IBF_RENDER_TEXT) || !is_terminal(stdout)) {
        fputs(text, stdout);
        return;
    }
    /* The findings keep the last word. */
    g_autoptr(GString) out = g_string_new(NULL);
    ibf_result_write_text(result, out);
    g_autofree char *body = ibf_printable(out->str);
    g_string_assign(out, body);
    const char *findings = text + out->len;
    if (takes_blocks())
        ibf_write_bars(out, result->command->name, result->data, takes_colour(stdout));
    cli_print_text(stdout, g_string_append(out, findings)->str);
}
