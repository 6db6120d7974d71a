#include "ibsim/shape/search.h"

uint32_t ibf_plane_search(const IbfPlane *plane, uint16_t *order, uint32_t start_count,
                          uint16_t *distance)
{
    for (uint32_t sw = 0; sw < plane->switch_count; sw++)
        distance[sw] = IBF_NO_SWITCH;
    for (uint32_t i = 0; i < start_count; i++)
        distance[order[i]] = 0;
    uint32_t reached = start_count;
    for (uint32_t i = 0; i < reached && reached < plane->switch_count; i++) {
        const uint16_t further = (uint16_t)(distance[order[i]] + 1);
        IBF_EACH_LINK (link, plane, order[i]) {
            if (distance[link->to] == IBF_NO_SWITCH) {
                distance[link->to] = further;
                order[reached++] = link->to;
            }
        }
    }
    return reached;
}

void ibf_plane_fill_distances(const IbfPlane *plane, uint16_t *distance)
{
    g_autofree uint16_t *order = g_new(uint16_t, plane->switch_count);
    uint32_t start_count = 0;
    for (uint32_t sw = 0; sw < plane->switch_count; sw++)
        if (distance[sw] == 0)
            order[start_count++] = (uint16_t)sw;
    ibf_plane_search(plane, order, start_count, distance);
}
