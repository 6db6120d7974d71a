#include "ibsim/base/text/json.h"

#include "ibsim/base/error.h"
#include "ibsim/base/text/text.h"

json_t *ibf_json_read(const IbfSource *source, size_t max_size, GError **error)
{
    if (source->size > max_size)
        return ibf_null_error(error, IBF_ERROR_LIMIT, "%s: such a file may have at most %zu MiB",
                              source->name, max_size >> 20);
    g_auto(IbfText) text = {0};
    if (!ibf_text_init(&text, source, error))
        return NULL;
    json_error_t cause;
    const size_t mark = g_str_has_prefix(text.buffer, "\xEF\xBB\xBF") ? 3 : 0;
    json_t *root = json_loads(text.buffer + mark, JSON_DECODE_INT_AS_REAL, &cause);
    if (!root)
        g_set_error(error, IBF_ERROR, IBF_ERROR_INPUT, "%s:%d: not valid JSON: %s", source->name,
                    MAX(cause.line, 1), cause.text);
    return root;
}

char *ibf_json_first_few(const json_t *list, size_t shown, size_t total, const char *unit)
{
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < MIN(shown, total); i++) {
        const json_t *item = json_array_get(list, i);
        g_string_append(text, i ? ", " : "");
        if (json_is_string(item))
            g_string_append(text, json_string_value(item));
        else
            g_string_append_printf(text, "%s%lld", unit, json_integer_value(item));
    }
    if (total > shown)
        g_string_append_printf(text, " and %zu more", total - shown);
    return g_string_free(text, FALSE);
}

json_t *ibf_json_set(json_t *object, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    json_object_update_new(object, json_vpack_ex(NULL, 0, format, arguments));
    va_end(arguments);
    return object;
}

void ibf_json_append(json_t *array, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    json_array_append_new(array, json_vpack_ex(NULL, 0, format, arguments));
    va_end(arguments);
}
