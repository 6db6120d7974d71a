#include "ibsim/formats/plan/cables.h"

#include <string.h>

#include "ibsim/formats/format.h"
#include "ibsim/formats/losses.h"
#include "ibsim/formats/plan/boxes.h"
#include "ibsim/systems/arrow.h"

enum {
    CABLE_WORDS = 6,
    MAX_SPARE_WORDS = 2, /* any more could be another cable's end, run into this line */
};

/* Spreadsheets save the six columns with commas or semicolons between them, and maybe quotes. */
static size_t split_cable(char *line, char **words)
{
    if (strpbrk(line, ",;\"")) {
        g_autofree char *copy = g_strdup(line);
        if (ibf_split_words(g_strdelimit(copy, ",;\"", ' '), words, 0) <= CABLE_WORDS)
            g_strdelimit(line, ",;\"", ' ');
    }
    return ibf_split_words(line, words, CABLE_WORDS);
}

static bool is_name(const char *word)
{
    return g_ascii_isalnum(word[0]) && !strchr(word, '=') && !g_str_has_prefix(word, "0x");
}

static bool is_plug(const char *word)
{
    return is_name(word) && strpbrk(word, "0123456789");
}

static bool owns_line(char *line)
{
    char *words[CABLE_WORDS];
    const size_t count = split_cable(line, words);
    return count >= CABLE_WORDS && count <= CABLE_WORDS + MAX_SPARE_WORDS &&
           g_ascii_isalpha(words[0][0]) && is_name(words[0]) && !ibf_is_arrow(words[1]) &&
           is_plug(words[2]) && g_ascii_isalpha(words[3][0]) && is_plug(words[5]);
}

void ibf_cables_parse(IbfPlan *plan)
{
    uint32_t spare_lines = 0, first_spare = 0;
    char *words[CABLE_WORDS];
    for (char *line; (line = ibf_text_line(&plan->text));) {
        const size_t count = split_cable(line, words);
        if (count == 0)
            continue;
        if (count < CABLE_WORDS || count > CABLE_WORDS + MAX_SPARE_WORDS) {
            ibf_problems_add(&plan->problems, plan->text.line,
                             "a cable is six words, 'TYPE NAME PLUG TYPE NAME PLUG', but this line "
                             "has %zu; a comment starts with '#'",
                             count);
            continue;
        }
        if (count > CABLE_WORDS && spare_lines++ == 0)
            first_spare = plan->text.line;
        const IbfSystemId a = ibf_plan_system(plan, words[0], words[1]);
        const IbfSystemId b = ibf_plan_system(plan, words[3], words[4]);
        ibf_plan_cable(plan, a, words[2], b, words[5], (IbfRate){0});
    }
    if (spare_lines)
        ibf_findings_add(plan->fabric->findings, IBF_SEVERITY_NOTE, "passed-over",
                         "%s:%u: words after the sixth were passed over, on %u line%s",
                         plan->problems.file, first_spare, spare_lines, spare_lines > 1 ? "s" : "");
}

static bool read_cables(IbfFabric *fabric, const IbfSource *source, const IbfReadOptions *options,
                        GError **error)
{
    g_auto(IbfPlan) plan;
    if (!ibf_plan_init(&plan, fabric, options->catalogue, source, error))
        return false;
    ibf_cables_parse(&plan);
    return ibf_plan_build(&plan, error);
}

static bool write_cables(const IbfFabric *fabric, FILE *stream, IbfFindings *losses,
                         GError **error G_GNUC_UNUSED)
{
    g_auto(IbfBoxes) boxes;
    ibf_boxes_init(&boxes, fabric, IBF_BOXES_CABLES, losses);
    size_t rated = 0;
    IBF_EACH (const IbfBoxCable *, cable, boxes.cables) {
        const IbfBox *from = ibf_box(&boxes, cable->from), *to = ibf_box(&boxes, cable->to);
        fprintf(stream, "%s %s %s %s %s %s\n", from->type, from->name, cable->from_plug, to->type,
                to->name, cable->to_plug);
        rated += ibf_box_cable_has_rate(&boxes, cable);
    }
    ibf_loss(losses, IBF_SEVERITY_WARNING, "link rates are left out", rated, "cable");
    return true;
}

const IbfFormat ibf_format_cables = {
    .name = "cables",
    .extension = "cables",
    .owns_line = owns_line,
    .read = read_cables,
    .write = write_cables,
};
