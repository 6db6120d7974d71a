#include "ibsim/formats/plan/ibdm.h"

#include <errno.h>
#include <string.h>

#include "ibsim/base/files/output.h"
#include "ibsim/base/text/names.h"
#include "ibsim/formats/losses.h"
#include "ibsim/formats/plan/topo.h"
#include "ibsim/systems/arrow.h"

/* The nearest rate that ibdm can read. */
static IbfRate old_rate(IbfRate rate)
{
    return (IbfRate){rate.width == 2 ? 1 : rate.width, MIN(rate.speed, IBF_SPEED_QDR),
                     rate.assumed};
}

void ibf_ibdm_advise(const IbfBoxes *boxes, IbfFindings *losses)
{
    static const char *const later[] = {"SW_", "HCA_", "MQM",    "QM", "MSB",
                                        "SB7", "Q3",   "MTS400", NULL};
    bool is_late = false;
    for (guint i = 0; i < boxes->cables->len && !is_late; i++) {
        const IbfBoxCable *cable = &g_array_index(boxes->cables, IbfBoxCable, i);
        is_late = !cable->rate.assumed && ibf_rates_clash(cable->rate, old_rate(cable->rate));
    }
    for (guint i = 0; i < boxes->boxes->len && !is_late; i++)
        is_late = ibf_name_starts_any(ibf_box(boxes, i)->type, later);
    if (is_late)
        ibf_findings_add(losses, IBF_SEVERITY_NOTE, "not-for-ibdm",
                         "ibdm 1.5.7 lacks some of these types or rates; "
                         "--ibnl FOLDER writes a .topo for it, with the definitions");
}

/* ibdm's names start with a letter, have two characters or more, and only some marks. */
static void append_name(GString *out, const char *name)
{
    g_string_append(out, g_ascii_isalpha(name[0]) && name[1] ? "" : "X");
    for (const char *c = name; *c; c++)
        g_string_append_c(out, g_ascii_isalnum(*c) || strchr("-[]/_.:%@~", *c) ? *c : '_');
}

static const IbfTemplateNode *chip_of(const IbfTemplate *template, uint32_t port)
{
    const IbfTemplateNode *chips = (const IbfTemplateNode *)template->nodes->data;
    guint low = 0, high = template->nodes->len;
    while (high - low > 1)
        *(chips[(low + high) / 2].port0 <= port ? &low : &high) = (low + high) / 2;
    return &chips[low];
}

static void append_chip(GString *out, const IbfTemplate *template, const IbfTemplateNode *chip)
{
    g_string_append_printf(out, "\nNODE %s %u MT%u ", chip->kind == IBF_NODE_SWITCH ? "SW" : "CA",
                           chip->port_count, chip->device_id);
    append_name(out, chip->name);
    g_string_append_c(out, '\n');
    for (unsigned number = 1; number <= chip->port_count; number++) {
        const IbfTemplatePort *port = ibf_template_port(template, chip->port0 + number);
        if (!port->plug && port->peer == IBF_NONE)
            continue;
        const IbfTemplateNode *far = port->plug ? NULL : chip_of(template, port->peer);
        g_string_append_printf(out, "   %u %s ", number, ibf_arrow(old_rate(port->rate)).text);
        append_name(out, far ? far->name : port->plug);
        if (far)
            g_string_append_printf(out, " %u", port->peer - far->port0);
        g_string_append_c(out, '\n');
    }
}

/* Returns the new type's name. Its prefix keeps it from hiding or replacing any of the user's. */
static const char *define(const IbfBoxes *boxes, const IbfBox *box, const IbfWriteOptions *options,
                          GError **error)
{
    const IbfTemplate *template =
        ibf_catalogue_template(options->catalogue, box->type, box->config, error);
    if (!template)
        return NULL;
    g_autoptr(GString) name = g_string_new("ibfab_");
    g_string_append(name, box->type);
    if (box->config)
        g_string_append_printf(name, "_%08x", (uint32_t)ibf_name_hash(box->config));
    g_strcanon(name->str, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_", '_');
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "TOPSYSTEM %s\n", name->str);
    for (guint i = 0; i < template->nodes->len; i++)
        append_chip(text, template, &g_array_index(template->nodes, IbfTemplateNode, i));
    g_autofree char *path = g_strdup_printf("%s/%s.ibnl", options->ibnl_folder, name->str);
    /* The folder is usually on IBDM_IBNL_PATH, which makes its files inputs of the next run. */
    g_autofree char *old = NULL;
    return (g_file_get_contents(path, &old, NULL, NULL) && g_str_equal(old, text->str)) ||
                   ibf_write_file(path, text->str, text->len, options->inputs, error)
               ? g_string_chunk_insert(boxes->strings, name->str)
               : NULL;
}

bool ibf_ibdm_write(const IbfFabric *fabric, const IbfWriteOptions *options, FILE *stream,
                    IbfFindings *losses, GError **error)
{
    const char *folder = options->ibnl_folder;
    if (g_mkdir_with_parents(folder, 0777) != 0)
        return ibf_set_error(error, IBF_ERROR_IO, "%s: %s", folder, g_strerror(errno));
    g_auto(IbfBoxes) boxes;
    ibf_boxes_init(&boxes, fabric, IBF_BOXES_TOPO, losses);
    g_autoptr(GHashTable) defined = ibf_name_table_new(NULL, NULL);
    for (guint i = 0; i < boxes.boxes->len; i++) {
        IbfBox *box = ibf_box(&boxes, i);
        const char *type = g_hash_table_lookup(defined, box->full_type);
        if (!type && !(type = define(&boxes, box, options, error)))
            return false;
        g_hash_table_insert(defined, (char *)box->full_type, (char *)type);
        box->type = type;
        box->config = NULL;
        box->retyped = true; /* ibdm takes a bare arrow for 4x SDR on any plug */
    }
    size_t lowered = 0;
    g_autoptr(GString) label = g_string_new(NULL);
    IBF_EACH (IbfBoxCable *, cable, boxes.cables) {
        lowered += ibf_rates_clash(cable->rate, old_rate(cable->rate));
        cable->rate = old_rate(cable->rate);
        for (int side = 0; side < 2; side++) {
            const char **plug = side ? &cable->to_plug : &cable->from_plug;
            append_name(g_string_truncate(label, 0), *plug);
            *plug = g_string_chunk_insert_const(boxes.strings, label->str);
        }
    }
    ibf_topo_write_boxes(&boxes, stream, losses);
    ibf_loss(losses, IBF_SEVERITY_WARNING,
             "for ibdm 1.5.7, speeds above QDR are written as QDR, and 2x as 1x", lowered, "cable");
    return true;
}
