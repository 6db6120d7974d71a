#include "analysis/info/uplinks.h"

#include "ibsim/base/text/json.h"
#include <string.h>

/* A chip or a chassis, which is compared with those of its tier and group. */
typedef struct {
    const char *name;
    const char *group; /* "" for a switch of one chip, a chip's chassis, or a chassis's type */
    uint32_t tier, uplinks;
    bool is_chassis;
    bool whole; /* a chassis whose chips are not compared */
} Unit;

static int compare_kinds(const Unit *a, const Unit *b)
{
    if (a->tier != b->tier)
        return a->tier < b->tier ? -1 : 1;
    return a->is_chassis != b->is_chassis ? a->is_chassis - b->is_chassis
                                          : strcmp(a->group, b->group);
}

static int compare_units(const void *a, const void *b)
{
    const int order = compare_kinds(a, b);
    return order ? order : (int)((const Unit *)a)->uplinks - (int)((const Unit *)b)->uplinks;
}

static GArray *list_units(const IbfFabric *fabric, const IbfPlane *plane, const uint16_t *tier)
{
    g_autoptr(GHashTable) boxes = g_hash_table_new_full(g_int_hash, g_int_equal, NULL, g_free);
    g_autofree Unit *chips = g_new0(Unit, plane->switch_count);
    g_autofree Unit **box_of = g_new0(Unit *, plane->switch_count);
    for (uint32_t s = 0; s < plane->switch_count; s++) {
        const IbfSwitch *sw = &plane->switches[s];
        const IbfSystem *system = &fabric->systems[sw->system];
        Unit *box = g_hash_table_lookup(boxes, &sw->system);
        if (!box) {
            box = g_memdup2(&(Unit){system->name, system->type, tier[s], 0, true, false},
                            sizeof *box);
            g_hash_table_insert(boxes, (void *)&sw->system, box);
        }
        box_of[s] = box;
        box->tier = MIN(box->tier, tier[s]);
        chips[s] = (Unit){
            fabric->nodes[sw->node].name, sw->alone ? "" : system->name, tier[s], 0, false, false};
    }
    for (const IbfLink *link = plane->links; link < plane->links + plane->link_count; link++) {
        chips[link->from].uplinks += tier[link->to] > tier[link->from];
        Unit *box = box_of[link->from];
        box->uplinks += box_of[link->to]->tier > box->tier;
        if (box_of[link->to] != box)
            box->whole |= tier[link->from] > box->tier || tier[link->to] >= box->tier;
    }
    GArray *units = g_array_new(FALSE, FALSE, sizeof(Unit));
    for (uint32_t s = 0; s < plane->switch_count; s++) {
        if (plane->switches[s].alone || !box_of[s]->whole) {
            g_array_append_val(units, chips[s]);
        } else if (box_of[s]->name) {
            g_array_append_val(units, *box_of[s]);
            box_of[s]->name = NULL;
        }
    }
    return units;
}

/* The units are of one kind, in rising order of uplinks. */
static void report_kind(const Unit *first, const Unit *end, IbfFindings *findings)
{
    const Unit *usual = first;
    for (const Unit *run = first, *next = first, *usual_end = first; run < end; run = next) {
        while (next < end && next->uplinks == run->uplinks)
            next++;
        if (next - run >= usual_end - usual) {
            usual = run;
            usual_end = next;
        }
    }
    for (const Unit *unit = first; unit < usual; unit++)
        ibf_json_set(ibf_findings_add(findings, IBF_SEVERITY_WARNING, "uneven-uplinks",
                                      "%s %s has %u uplink%s, where most on level %u have %u",
                                      unit->is_chassis ? "chassis" : "switch", unit->name,
                                      unit->uplinks, unit->uplinks == 1 ? "" : "s", unit->tier + 1,
                                      usual->uplinks),
                     "{s:s, s:i, s:i}", "switch", unit->name, "uplinks", (int)unit->uplinks,
                     "usual", (int)usual->uplinks);
}

void ibf_find_uneven_uplinks(const IbfFabric *fabric, const IbfPlane *plane, const IbfTiers *tiers,
                             IbfFindings *findings)
{
    g_autoptr(GArray) units = list_units(fabric, plane, tiers->tier);
    g_array_sort(units, compare_units);
    const Unit *all = (const Unit *)units->data;
    for (guint first = 0, end = 0; first < units->len; first = end) {
        while (end < units->len && !compare_kinds(&all[first], &all[end]))
            end++;
        report_kind(all + first, all + end, findings);
    }
}
