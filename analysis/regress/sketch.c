#include "analysis/regress/sketch.h"

#include <ibfab/lids.h>
#include <ibfab/read.h>

#include <string.h>

#include "ibsim/graph.h"
#include "ibsim/shape/tiers.h"

enum {
    MAX_SWITCHES = 128, /* numbers stay below it */
    PORTS = 36,
};

static uint32_t draw(GRand *random, uint32_t low, uint32_t high)
{
    return (uint32_t)g_rand_int_range(random, (gint32)low, (gint32)high + 1);
}

static IbfSketchCable *cable_at(const IbfSketch *sketch, guint index)
{
    return &g_array_index(sketch->cables, IbfSketchCable, index);
}

static IbfSketch new_sketch(void)
{
    return (IbfSketch){g_array_new(FALSE, FALSE, sizeof(IbfSketchCable)),
                       g_array_new(FALSE, FALSE, sizeof(uint16_t))};
}

void ibf_sketch_clear(IbfSketch *sketch)
{
    g_clear_pointer(&sketch->cables, g_array_unref);
    g_clear_pointer(&sketch->roots, g_array_unref);
}

/* The first free port of a switch from a given one on, or 0. */
static uint8_t free_port(const IbfSketch *sketch, uint16_t sw, uint32_t start)
{
    bool used[PORTS + 1] = {0};
    for (guint i = 0; i < sketch->cables->len; i++) {
        const IbfSketchCable *cable = cable_at(sketch, i);
        used[cable->from_port] |= cable->from == sw;
        used[cable->to_port] |= cable->to == sw;
    }
    for (uint32_t i = 0; i < PORTS; i++)
        if (!used[1 + (start + i) % PORTS])
            return (uint8_t)(1 + (start + i) % PORTS);
    return 0;
}

static void add_cable(IbfSketch *sketch, GRand *random, uint32_t from, uint32_t to, bool to_host)
{
    IbfSketchCable cable = {(uint16_t)from, (uint16_t)to, 0, 0};
    cable.from_port = free_port(sketch, cable.from, draw(random, 0, PORTS));
    if (!to_host)
        cable.to_port = free_port(sketch, cable.to, draw(random, 0, PORTS));
    if (cable.from_port && (to_host || (cable.to_port && from != to)))
        g_array_append_val(sketch->cables, cable);
}

static void draw_irregular(IbfSketch *sketch, GRand *random)
{
    const uint32_t switches = draw(random, 2, 40), degree = draw(random, 0, 5);
    for (uint32_t sw = 1; sw < switches; sw++)
        add_cable(sketch, random, sw, draw(random, sw - MIN(sw, 8), sw - 1), false);
    for (uint32_t i = 0; i <= switches * degree / 2; i++) {
        const uint32_t from = draw(random, 0, switches - 1);
        add_cable(sketch, random, from, draw(random, 0, switches - 1), false);
    }
    for (uint32_t host = 0, hosts = draw(random, switches, 3 * switches); host < hosts; host++)
        add_cable(sketch, random, draw(random, 0, switches - 1), host, true);
}

static char *draw_recipe(GRand *random)
{
    const uint32_t a = draw(random, 2, 4), b = draw(random, 2, 4), c = draw(random, 1, 3);
    switch (draw(random, 0, 3)) {
    case 0:
        return g_strdup_printf("pgft:down=%ux%u,up=1x%u,parallel=1x%u", a, 2 * b, a, c / 2 + 1);
    case 1:
        return g_strdup_printf("pgft:down=%ux%ux%u,up=1x%ux2", c, a, b, a);
    case 2:
        return g_strdup_printf("torus:dims=%ux%u,hosts=%u", a + 1, b + 2, c);
    default:
        return g_strdup_printf("dragonfly:a=%u,p=%u,h=%u", a, c, b / 2);
    }
}

/* Takes the cables of a generator's fabric, less some, and its roots if it is a tree. */
static void draw_regular(IbfSketch *sketch, GRand *random)
{
    g_autofree char *recipe = draw_recipe(random);
    g_autoptr(IbfFabric) fabric = ibf_fabric_read(recipe, NULL, NULL);
    const IbfPlane *plane = ibf_fabric_graph(fabric, NULL)->planes;
    const uint32_t percent_lost = 8 * draw(random, 0, 3);
    for (uint32_t l = 0; l < plane->link_count; l++) {
        const IbfLink *link = &plane->links[l];
        const IbfSketchCable cable = {link->from, link->to, link->port,
                                      plane->links[link->back].port};
        if (l < link->back && draw(random, 0, 99) >= percent_lost)
            g_array_append_val(sketch->cables, cable);
    }
    for (uint32_t h = 0; h < plane->host_count; h++) {
        const IbfDestination *host = &plane->destinations[h];
        const IbfSketchCable cable = {host->sw, (uint16_t)h, host->sw_port, 0};
        if (draw(random, 0, 99) >= percent_lost)
            g_array_append_val(sketch->cables, cable);
    }
    g_auto(IbfTiers) tiers;
    ibf_tiers_init(&tiers, plane, NULL, 0);
    g_array_append_vals(sketch->roots, tiers.roots, tiers.root_count);
}

IbfSketch ibf_sketch_draw(GRand *random)
{
    for (;;) {
        IbfSketch sketch = new_sketch();
        (g_rand_boolean(random) ? draw_irregular : draw_regular)(&sketch, random);
        if (!sketch.roots->len && sketch.cables->len)
            g_array_append_vals(
                sketch.roots, &cable_at(&sketch, draw(random, 0, sketch.cables->len - 1))->from, 1);
        g_autoptr(GArray) roots = g_array_new(FALSE, FALSE, sizeof(IbfNodeId));
        g_autoptr(IbfFabric) fabric = ibf_sketch_build(&sketch, 0, roots);
        if (fabric)
            return sketch;
        ibf_sketch_clear(&sketch);
    }
}

static bool touches(const IbfSketchCable *cable, uint32_t sw)
{
    return cable->from == sw || (cable->to_port && cable->to == sw);
}

static bool has_switch(const IbfSketch *sketch, uint32_t sw)
{
    for (guint i = 0; i < sketch->cables->len; i++)
        if (touches(cable_at(sketch, i), sw))
            return true;
    return false;
}

static int compare_cables(const void *a, const void *b)
{
    const IbfSketchCable *x = a, *y = b;
    return x->from != y->from ? x->from - y->from : x->from_port - y->from_port;
}

char *ibf_sketch_to_topo(const IbfSketch *sketch)
{
    g_autoptr(GArray) cables = g_array_copy(sketch->cables);
    g_array_sort(cables, compare_cables);
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < cables->len; i++) {
        const IbfSketchCable *cable = &g_array_index(cables, IbfSketchCable, i);
        if (!i || cable[-1].from != cable->from)
            g_string_append_printf(text, "%sSW_%d S%u\n", i ? "\n" : "", PORTS, cable->from);
        if (cable->to_port)
            g_string_append_printf(text, "    P%u -> SW_%d S%u P%u\n", cable->from_port, PORTS,
                                   cable->to, cable->to_port);
        else
            g_string_append_printf(text, "    P%u -> Cougar H%u P1\n", cable->from_port, cable->to);
    }
    return g_string_free(text, FALSE);
}

char *ibf_sketch_to_roots(const IbfSketch *sketch)
{
    GString *text = g_string_new(NULL);
    IBF_EACH (const uint16_t *, each, sketch->roots)
        if (has_switch(sketch, *each))
            g_string_append_printf(text, "S%u/U1\n", *each);
    return g_string_free(text, FALSE);
}

IbfFabric *ibf_sketch_build(const IbfSketch *sketch, unsigned lmc, GArray *roots)
{
    g_autofree char *topo = ibf_sketch_to_topo(sketch), *names = ibf_sketch_to_roots(sketch);
    g_autoptr(IbfFabric) fabric =
        *names ? ibf_fabric_read_bytes("fuzz.topo", topo, strlen(topo), NULL, NULL) : NULL;
    if (!fabric || !ibf_fabric_assign_lids(fabric, IBF_NONE, lmc, NULL))
        return NULL;
    const IbfGraph *graph = ibf_fabric_graph(fabric, NULL);
    if (graph->plane_count != 1 || graph->planes->host_count < 2)
        return NULL;
    g_auto(GStrv) lines = g_strsplit(names, "\n", -1);
    g_array_set_size(roots, 0);
    for (char **line = lines; **line; line++) {
        const IbfNodeId root = ibf_fabric_find_node(fabric, *line);
        g_array_append_val(roots, root);
    }
    return g_steal_pointer(&fabric);
}

/* Each of these makes a copy smaller at a place, and is false if there is nothing to do there. */

static bool drop_switch(IbfSketch *sketch, guint sw)
{
    const guint before = sketch->cables->len;
    for (guint i = before; i-- > 0;)
        if (touches(cable_at(sketch, i), sw))
            g_array_remove_index(sketch->cables, i);
    return sketch->cables->len < before;
}

static bool drop_cable(IbfSketch *sketch, guint index)
{
    return index < sketch->cables->len && g_array_remove_index(sketch->cables, index);
}

static bool drop_root(IbfSketch *sketch, guint index)
{
    return index < sketch->roots->len && g_array_remove_index(sketch->roots, index);
}

static bool move_end(const IbfSketch *sketch, uint16_t *sw, uint8_t *port, uint16_t onto)
{
    *port = free_port(sketch, onto, *port - 1U);
    *sw = onto;
    return *port != 0;
}

/* Makes one switch of a cable's two; the place also says which of them stays. */
static bool join_switches(IbfSketch *sketch, guint place)
{
    if (place / 2 >= sketch->cables->len || !cable_at(sketch, place / 2)->to_port)
        return false;
    const IbfSketchCable joint = *cable_at(sketch, place / 2);
    const uint16_t kept = place % 2 ? joint.to : joint.from, gone = joint.from ^ joint.to ^ kept;
    for (guint i = sketch->cables->len; i-- > 0;) {
        IbfSketchCable *cable = cable_at(sketch, i);
        if (touches(cable, kept) && touches(cable, gone))
            g_array_remove_index(sketch->cables, i);
        else if (touches(cable, gone) &&
                 !(cable->from == gone ? move_end(sketch, &cable->from, &cable->from_port, kept)
                                       : move_end(sketch, &cable->to, &cable->to_port, kept)))
            return false;
    }
    if (sketch->roots->len == 1 && g_array_index(sketch->roots, uint16_t, 0) == gone)
        g_array_index(sketch->roots, uint16_t, 0) = kept;
    return true;
}

void ibf_sketch_shrink(IbfSketch *sketch, bool (*keeps)(const IbfSketch *sketch, void *data),
                       void *data)
{
    static bool (*const steps[])(IbfSketch *, guint) = {drop_switch, drop_cable, drop_root,
                                                        join_switches};
    for (bool shrunk = true; shrunk;) {
        shrunk = false;
        for (size_t s = 0; s < G_N_ELEMENTS(steps); s++) {
            for (guint place = MAX(MAX_SWITCHES, 2 * sketch->cables->len); place-- > 0;) {
                IbfSketch smaller = {g_array_copy(sketch->cables), g_array_copy(sketch->roots)};
                if (steps[s](&smaller, place) && keeps(&smaller, data)) {
                    const IbfSketch larger = *sketch;
                    *sketch = smaller;
                    smaller = larger;
                    shrunk = true;
                }
                ibf_sketch_clear(&smaller);
            }
        }
    }
}
