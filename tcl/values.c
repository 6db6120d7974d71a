#include "tcl/values.h"

#include <stdlib.h>
#include <string.h>

/* Tcl's own form is UTF-8 but for NUL and, before Tcl 9, characters past U+FFFF. */
static char *recode(const char *text, bool to_tcl)
{
    Tcl_Encoding utf8 = Tcl_GetEncoding(NULL, "utf-8");
    Tcl_DString buffer;
    char *result = g_strdup(to_tcl ? Tcl_ExternalToUtfDString(utf8, text, -1, &buffer)
                                   : Tcl_UtfToExternalDString(utf8, text, -1, &buffer));
    /* A NUL must not cut a name or a path short: it stays in Tcl's form, which matches nothing. */
    if (strlen(result) != (size_t)Tcl_DStringLength(&buffer)) {
        g_free(result);
        result = g_strdup(text);
    }
    Tcl_DStringFree(&buffer);
    Tcl_FreeEncoding(utf8);
    return result;
}

Tcl_Obj *ibf_tcl_text(const char *text)
{
    if (!text)
        return Tcl_NewObj();
    g_autofree char *recoded = g_str_is_ascii(text) ? NULL : recode(text, true);
    return Tcl_NewStringObj(recoded ? recoded : text, -1);
}

Tcl_Obj *ibf_tcl_take_text(char *text)
{
    Tcl_Obj *value = ibf_tcl_text(text);
    g_free(text);
    return value;
}

char *ibf_tcl_utf8(Tcl_Obj *value)
{
    const char *text = Tcl_GetString(value);
    return g_str_is_ascii(text) ? g_strdup(text) : recode(text, false);
}

/* Scripts keep a result in a variable called verdict, and unpack it with `dict with verdict {}`.
 * That puts this word in the variable, which Tcl must then read as a dict to store the keys back.
 * So the word also carries an empty dict, and the variable ends up holding the result again. */
static Tcl_Obj *verdict_word(const char *word)
{
    Tcl_Obj *value = Tcl_NewDictObj();
    const size_t size = strlen(word) + 1;
    value->bytes = memcpy(Tcl_Alloc((unsigned)size), word, size);
    value->length = (Tcl_Size)size - 1;
    return value;
}

Tcl_Obj *ibf_tcl_json(const json_t *value)
{
    if (json_is_object(value)) {
        Tcl_Obj *dict = Tcl_NewDictObj();
        const char *key;
        json_t *member;
        json_object_foreach ((json_t *)value, key, member)
            ibf_tcl_put(dict, key,
                        json_is_string(member) && g_str_equal(key, "verdict")
                            ? verdict_word(json_string_value(member))
                            : ibf_tcl_json(member));
        return dict;
    }
    if (json_is_array(value)) {
        Tcl_Obj *list = ibf_tcl_list();
        for (size_t i = 0; i < json_array_size(value); i++)
            ibf_tcl_append(list, ibf_tcl_json(json_array_get(value, i)));
        return list;
    }
    if (json_is_integer(value))
        return Tcl_NewWideIntObj(json_integer_value(value));
    if (json_is_real(value))
        return Tcl_NewDoubleObj(json_real_value(value));
    if (json_is_boolean(value))
        return ibf_tcl_count(json_is_true(value));
    return ibf_tcl_text(json_string_value(value));
}

Tcl_Obj *ibf_tcl_findings(const IbfFindings *findings)
{
    json_auto_t *list = ibf_findings_to_json(findings);
    return ibf_tcl_json(list);
}

Tcl_Obj *ibf_tcl_port_name(const IbfFabric *fabric, IbfPortId port)
{
    return ibf_tcl_take_text(port == IBF_NONE ? NULL : ibf_fabric_port_name(fabric, port));
}

Tcl_Obj *ibf_tcl_node_name(const IbfFabric *fabric, IbfNodeId node)
{
    return ibf_tcl_text(node == IBF_NONE ? NULL : ibf_fabric_node(fabric, node)->name);
}

Tcl_Obj *ibf_tcl_take_names(const IbfFabric *fabric, GArray *ids,
                            Tcl_Obj *(*name)(const IbfFabric *fabric, uint32_t id))
{
    Tcl_Obj *list = ibf_tcl_list();
    for (guint i = 0; i < ids->len; i++)
        ibf_tcl_append(list, name(fabric, g_array_index(ids, uint32_t, i)));
    g_array_unref(ids);
    return list;
}

Tcl_Obj *ibf_tcl_get(Tcl_Obj *dict, const char *key)
{
    g_autoptr(Tcl_Obj) name = ibf_tcl_hold(ibf_tcl_text(key));
    Tcl_Obj *value = NULL;
    Tcl_DictObjGet(NULL, dict, name, &value);
    return value;
}

bool ibf_tcl_read_count(Tcl_Obj *value, const char *what, uint32_t max, uint32_t *count,
                        GError **error)
{
    Tcl_WideInt number = -1;
    /* A number that Tcl has computed has no text yet, and need not be given one. */
    const bool decimal =
        value->bytes && g_ascii_isdigit(value->bytes[0]) && g_ascii_tolower(value->bytes[1]) != 'x';
    char *end = "";
    if (decimal)
        number = strtoll(value->bytes, &end, 10);
    if ((decimal ? !*end : Tcl_GetWideIntFromObj(NULL, value, &number) == TCL_OK) && number >= 0 &&
        number <= max) {
        *count = (uint32_t)number;
        return true;
    }
    g_autofree char *text = ibf_tcl_utf8(value);
    return ibf_set_error(error, IBF_ERROR_USAGE, "%s is a whole number from 0 to %u, not '%s'",
                         what, max, text);
}

bool ibf_tcl_read_list(Tcl_Obj *list, Tcl_Size *count, Tcl_Obj ***elements, GError **error)
{
    if (Tcl_ListObjGetElements(NULL, list, count, elements) == TCL_OK)
        return true;
    g_autofree char *text = ibf_tcl_utf8(list);
    return ibf_set_error(error, IBF_ERROR_USAGE, "'%.80s' is not a list", text);
}
