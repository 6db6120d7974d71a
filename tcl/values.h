/* Between the library's values and Tcl's. */
#pragma once

#include <ibfab/fabric.h>
#include <tcl.h>

#ifndef TCL_SIZE_MAX
typedef int Tcl_Size; /* as Tcl 9 calls it */
#endif

/* From UTF-8; the empty string for NULL. */
Tcl_Obj *ibf_tcl_text(const char *text);

/* The same, and frees the text. */
Tcl_Obj *ibf_tcl_take_text(char *text);

/* As UTF-8. The caller frees it. */
char *ibf_tcl_utf8(Tcl_Obj *value);

/* Objects become dicts and arrays lists; true and false are 1 and 0, and null is empty. */
Tcl_Obj *ibf_tcl_json(const json_t *value);

/* A list of dicts. */
Tcl_Obj *ibf_tcl_findings(const IbfFindings *findings);

/* The name of a port or a node; empty for IBF_NONE. */
Tcl_Obj *ibf_tcl_port_name(const IbfFabric *fabric, IbfPortId port);
Tcl_Obj *ibf_tcl_node_name(const IbfFabric *fabric, IbfNodeId node);

/* The names of an array of node ids or port ids, by one of those two. It unrefs the array. */
Tcl_Obj *ibf_tcl_take_names(const IbfFabric *fabric, GArray *ids,
                            Tcl_Obj *(*name)(const IbfFabric *fabric, uint32_t id));

/* A dict's value for a key, which the dict keeps, or NULL. */
Tcl_Obj *ibf_tcl_get(Tcl_Obj *dict, const char *key);

/* A whole number from 0 to max. Leading zeros do not make it octal. */
bool ibf_tcl_read_count(Tcl_Obj *value, const char *what, uint32_t max, uint32_t *count,
                        GError **error);

/* The elements, which the list keeps. */
bool ibf_tcl_read_list(Tcl_Obj *list, Tcl_Size *count, Tcl_Obj ***elements, GError **error);

static inline Tcl_Obj *ibf_tcl_count(uint64_t count)
{
    return Tcl_NewWideIntObj((Tcl_WideInt)count);
}

static inline Tcl_Obj *ibf_tcl_list(void)
{
    return Tcl_NewListObj(0, NULL);
}

static inline void ibf_tcl_append(Tcl_Obj *list, Tcl_Obj *element)
{
    Tcl_ListObjAppendElement(NULL, list, element);
}

static inline void ibf_tcl_put(Tcl_Obj *dict, const char *key, Tcl_Obj *value)
{
    Tcl_DictObjPut(NULL, dict, ibf_tcl_text(key), value);
}

/* For `g_autoptr(Tcl_Obj) value = ibf_tcl_hold(...)`. */
static inline Tcl_Obj *ibf_tcl_hold(Tcl_Obj *value)
{
    Tcl_IncrRefCount(value);
    return value;
}

static inline void ibf_tcl_release(Tcl_Obj *value)
{
    Tcl_DecrRefCount(value);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Tcl_Obj, ibf_tcl_release)
