/* Short forms for building and reading results. */
#pragma once

#include <jansson.h>

#include "ibsim/base/files/source.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

/* Parses a file of up to so many bytes. All its numbers are read as reals. The caller unrefs it. */
json_t *ibf_json_read(const IbfSource *source, size_t max_size, GError **error);

static inline json_t *ibf_json_count(uint64_t count)
{
    return json_integer((json_int_t)count);
}

/* Null for NULL. Bytes that are not UTF-8, as a path may hold, become U+FFFD. */
static inline json_t *ibf_json_text(const char *text)
{
    g_autofree char *valid = text ? g_utf8_make_valid(text, -1) : NULL;
    return valid ? json_string_nocheck(valid) : json_null();
}

/* Sets the members that a format of json_pack() for an object describes. Returns `object`. */
json_t *ibf_json_set(json_t *object, const char *format, ...);

void ibf_json_append(json_t *array, const char *format, ...);

/* For a finding's message: the first few of the texts or numbers in its evidence, as in "line 3,
 * line 7 and 5 more". `unit` stands before each number. The caller frees the result. */
char *ibf_json_first_few(const json_t *list, size_t shown, size_t total, const char *unit);

/* These read a member of an object: 0, "" or false if it is absent. */

static inline long long ibf_get_integer(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}

static inline double ibf_get_number(const json_t *object, const char *key)
{
    return json_number_value(json_object_get(object, key));
}

static inline const char *ibf_get_text(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

static inline bool ibf_get_flag(const json_t *object, const char *key)
{
    return json_is_true(json_object_get(object, key));
}

/* Declares `element` and runs over an array, which may be NULL. */
#define IBF_EACH_JSON(element, array)                                                              \
    for (size_t element##_index = 0, element##_go = 1;                                             \
         element##_go && element##_index < json_array_size(array); element##_index++)              \
        for (const json_t *(element) = (element##_go = 0, json_array_get(array, element##_index)); \
             !element##_go; element##_go = 1)
