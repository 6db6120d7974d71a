#include "report/page/pictures.h"

#include "ibsim/base/text/digits.h"

const char *const ibf_colouring_names[] = {"load", "rate", NULL};

void ibf_pictures_init(IbfPictures *pictures, const IbfReportEntry *entry, const IbfMap *map)
{
    pictures->map = map;
    ibf_shades_by_load(&pictures->shades[IBF_COLOUR_LOAD], map->fabric, entry->load,
                       entry->check->link_load_bound.load);
    ibf_shades_by_rate(&pictures->shades[IBF_COLOUR_RATE], map->fabric);
    const uint64_t hosts = (uint64_t)entry->compared->figures[IBF_FIGURE_HOSTS];
    const uint64_t switches = (uint64_t)entry->compared->figures[IBF_FIGURE_SWITCHES];
    for (IbfColouring each = 0; each < IBF_COLOURINGS; each++) {
        g_autofree char *about = g_strconcat(
            ibf_digits(hosts).text, hosts == 1 ? " host · " : " hosts · ",
            ibf_digits(switches).text, switches == 1 ? " switch" : " switches",
            each == IBF_COLOUR_LOAD ? " · " : NULL, entry->compared->engine, " routing", NULL);
        pictures->svg[each] = ibf_draw_fabric(map, &pictures->shades[each], entry->title, about);
    }
}

void ibf_pictures_clear(IbfPictures *pictures)
{
    for (IbfColouring each = 0; each < IBF_COLOURINGS; each++) {
        ibf_shades_clear(&pictures->shades[each]);
        g_free(pictures->svg[each]);
    }
}
