/* ibdm's .topo: a header "TYPE NAME [CFG: ...]", then that system's "PLUG -> TYPE NAME PLUG". */
#include <string.h>

#include "ibsim/formats/format.h"
#include "ibsim/formats/losses.h"
#include "ibsim/formats/plan/ibdm.h"
#include "ibsim/formats/plan/plan.h"
#include "ibsim/formats/plan/topo.h"
#include "ibsim/systems/arrow.h"

enum {
    LINK_WORDS = 5
};

typedef struct {
    IbfPlan *plan;
    IbfSystemId system; /* of the latest header; IBF_NONE if that was bad */
    bool has_header;
} Reader;

static bool owns_line(char *line)
{
    char *words[LINK_WORDS];
    return ibf_split_words(line, words, LINK_WORDS) == LINK_WORDS && ibf_is_arrow(words[1]);
}

static void add_cable(Reader *reader, char **words)
{
    IbfPlan *plan = reader->plan;
    IbfRate rate = {0};
    GError *cause = NULL;
    const bool known = strcmp(words[1], "->") == 0 || ibf_arrow_parse(words[1], &rate, &cause);
    /* A good width with a strange speed may be a later generation's. */
    if (!known && !rate.width) {
        ibf_problems_take(&plan->problems, plan->text.line, &cause);
        return;
    }
    g_clear_error(&cause);
    IbfCable *cable = ibf_plan_cable(plan, reader->system, words[0],
                                     ibf_plan_system(plan, words[2], words[3]), words[4], rate);
    if (!known)
        ibf_plan_doubt_rate(plan, cable, words[1]);
}

static void read_link(Reader *reader, char **words, size_t count)
{
    IbfPlan *plan = reader->plan;
    if (count != LINK_WORDS)
        ibf_problems_add(&plan->problems, plan->text.line,
                         "a link is five words, 'PLUG -> TYPE NAME PLUG', but this line has %zu",
                         count);
    else if (!reader->has_header)
        ibf_problems_add(&plan->problems, plan->text.line,
                         "a link before the first 'TYPE NAME' header");
    else
        add_cable(reader, words);
}

/* Puts back together the words of a line that was split, from one of them to the last. */
static char *rejoin(char *word, size_t count)
{
    char *end = word + strlen(word);
    while (--count > 0) {
        while ((unsigned char)*end <= ' ')
            *end++ = ' ';
        end += strlen(end);
    }
    return word;
}

static void read_header(Reader *reader, char **words, size_t count)
{
    IbfPlan *plan = reader->plan;
    reader->has_header = true;
    reader->system = IBF_NONE;
    if (count < 2 || (count > 2 && g_ascii_strncasecmp(words[2], "CFG:", 4) != 0)) {
        ibf_problems_add(&plan->problems, plan->text.line,
                         "expected a header, 'TYPE NAME [CFG: ...]', or a link, "
                         "'PLUG -> TYPE NAME PLUG', with spaces round the arrow; "
                         "a comment starts with '#'");
        return;
    }
    reader->system = ibf_plan_system(plan, words[0], words[1]);
    const char *config = count > 2 ? g_strchug(rejoin(words[2], count - 2) + 4) : "";
    if (*config && reader->system != IBF_NONE)
        ibf_plan_configure(plan, reader->system, config);
}

static bool read_topo(IbfFabric *fabric, const IbfSource *source, const IbfReadOptions *options,
                      GError **error)
{
    g_auto(IbfPlan) plan;
    if (!ibf_plan_init(&plan, fabric, options->catalogue, source, error))
        return false;
    Reader reader = {&plan, .system = IBF_NONE};
    for (char *line; (line = ibf_text_line(&plan.text));) {
        char *words[LINK_WORDS];
        const size_t count = ibf_split_words(line, words, LINK_WORDS);
        if (count > 1 && ibf_is_arrow(words[1]))
            read_link(&reader, words, count);
        else if (count)
            read_header(&reader, words, count);
    }
    return ibf_plan_build(&plan, error);
}

static void write_header(const IbfBox *box, FILE *stream)
{
    fprintf(stream, "\n%s %s%s%s\n", box->type, box->name, box->config ? " CFG: " : "",
            box->config ? box->config : "");
}

void ibf_topo_write_boxes(const IbfBoxes *boxes, FILE *stream, IbfFindings *losses)
{
    g_autofree bool *headed = g_new0(bool, boxes->boxes->len + 1);
    size_t unknown = 0;
    fputs("# Written by ibfab. Each cable is listed once.\n", stream);
    for (guint i = 0; i < boxes->cables->len; i++) {
        const IbfBoxCable *cable = &g_array_index(boxes->cables, IbfBoxCable, i);
        const IbfBox *to = ibf_box(boxes, cable->to);
        if (i == 0 || cable[-1].from != cable->from)
            write_header(ibf_box(boxes, cable->from), stream);
        headed[cable->from] = true;
        unknown += !cable->rate.assumed && ibf_rate_gbps(cable->rate) == 0;
        fprintf(stream, "   %s %s %s %s %s\n", cable->from_plug,
                ibf_box_cable_has_rate(boxes, cable) ? ibf_arrow(cable->rate).text : "->", to->type,
                to->name, cable->to_plug);
    }
    for (guint i = 0; i < boxes->boxes->len; i++)
        if (!headed[i] && (ibf_box(boxes, i)->config || !ibf_box(boxes, i)->cabled))
            write_header(ibf_box(boxes, i), stream);
    ibf_loss(losses, IBF_SEVERITY_NOTE, "an unknown width or speed will be read as the plugs' own",
             unknown, "cable");
}

static bool write_topo(const IbfFabric *fabric, FILE *stream, IbfFindings *losses,
                       GError **error G_GNUC_UNUSED)
{
    g_auto(IbfBoxes) boxes;
    ibf_boxes_init(&boxes, fabric, IBF_BOXES_TOPO, losses);
    ibf_topo_write_boxes(&boxes, stream, losses);
    ibf_ibdm_advise(&boxes, losses);
    return true;
}

const IbfFormat ibf_format_topo = {
    .name = "topo",
    .extension = "topo",
    .owns_line = owns_line,
    .read = read_topo,
    .write = write_topo,
};
