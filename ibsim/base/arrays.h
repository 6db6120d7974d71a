/* Loops over GLib's arrays. Each declares `element`, of the given type. The array may grow
 * meanwhile, and `break` and `continue` work as in any loop. */
#pragma once

#include <glib.h>

#define IBF_EACH_OF(Type, element, array, value)                                                   \
    for (guint element##_at = 0, element##_go = 1; element##_go && element##_at < (array)->len;    \
         element##_at++)                                                                           \
        for (Type element = (element##_go = 0, (value)); !element##_go; element##_go = 1)

/* The address of each element of a GArray. */
#define IBF_EACH(Pointer, element, array)                                                          \
    IBF_EACH_OF(Pointer, element, array, (Pointer)(void *)(array)->data + element##_at)

/* A copy of each. */
#define IBF_EACH_VALUE(Type, element, array)                                                       \
    IBF_EACH_OF(const Type, element, array, g_array_index(array, Type, element##_at))

/* Each element of a GPtrArray. */
#define IBF_EACH_POINTER(Pointer, element, array)                                                  \
    IBF_EACH_OF(Pointer, element, array, (array)->pdata[element##_at])
