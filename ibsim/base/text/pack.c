#include "ibsim/base/text/pack.h"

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
