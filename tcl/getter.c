#include "tcl/getter.h"

typedef struct {
    Tcl_Obj *procedure, *array;
    Tcl_Obj *key; /* or NULL */
} Getter;

static int call_getter(void *data, Tcl_Interp *interp, int objc, Tcl_Obj *const *objv)
{
    const Getter *getter = data;
    if (objc != (getter->key ? 2 : 3)) {
        Tcl_WrongNumArgs(interp, 1, objv, getter->key ? "handle" : "handle number");
        return TCL_ERROR;
    }
    Tcl_Obj *record = Tcl_ObjGetVar2(interp, getter->array, objv[1], TCL_GLOBAL_ONLY);
    Tcl_Obj *value = NULL;
    int index;
    if (record && getter->key)
        Tcl_DictObjGet(NULL, record, getter->key, &value);
    else if (record && Tcl_GetIntFromObj(NULL, objv[2], &index) == TCL_OK)
        Tcl_ListObjIndex(NULL, record, index, &value);
    if (value) {
        Tcl_SetObjResult(interp, value);
        return TCL_OK;
    }
    g_autoptr(Tcl_Obj) procedure = ibf_tcl_hold(getter->procedure);
    return Tcl_EvalObjv(interp, objc, (Tcl_Obj *[]){procedure, objv[1], objv[objc - 1]}, 0);
}

static void free_getter(void *data)
{
    Getter *getter = data;
    ibf_tcl_release(getter->procedure);
    ibf_tcl_release(getter->array);
    g_clear_pointer(&getter->key, ibf_tcl_release);
    g_free(getter);
}

static int make_getter(void *data G_GNUC_UNUSED, Tcl_Interp *interp, int objc, Tcl_Obj *const *objv)
{
    if (objc != 4 && objc != 5) {
        Tcl_WrongNumArgs(interp, 1, objv, "NAME PROCEDURE ARRAY ?KEY?");
        return TCL_ERROR;
    }
    Getter *getter = g_new(Getter, 1);
    *getter = (Getter){ibf_tcl_hold(objv[2]), ibf_tcl_hold(objv[3]),
                       objc == 5 ? ibf_tcl_hold(objv[4]) : NULL};
    Tcl_CreateObjCommand(interp, Tcl_GetString(objv[1]), call_getter, getter, free_getter);
    return TCL_OK;
}

void ibf_add_getter_command(Tcl_Interp *interp)
{
    Tcl_CreateObjCommand(interp, "::ibfab::getter", make_getter, NULL, NULL);
}
