/* api COMMAND FABRIC [--OPTION VALUE...]: runs a command through the shared library, on a fabric in
 * memory, as a user's C program would. */
#include <ibfab/ibfab.h>
#include <stdio.h>

static bool run(int argc, char **argv, GError **error)
{
    const IbfCommand *command = ibf_command_find(argv[1], error);
    g_autoptr(IbfFabric) fabric = command ? ibf_fabric_read(argv[2], NULL, error) : NULL;
    if (!fabric)
        return false;
    g_autoptr(IbfContext) context = ibf_context_new(NULL);
    g_autoptr(IbfCall) call = ibf_call_new(command, context);
    if (!ibf_call_set_fabric(call, "fabric", fabric, error))
        return false;
    for (int i = 3; i + 1 < argc; i += 2)
        if (!ibf_call_set(call, argv[i] + strspn(argv[i], "-"), argv[i + 1], error))
            return false;
    g_autoptr(IbfResult) result = ibf_call_run(call, error);
    return result != NULL;
}

int main(int argc, char **argv)
{
    g_autoptr(GError) error = NULL;
    if (argc >= 3 && run(argc, argv, &error))
        return 0;
    fprintf(stderr, "%s\n", error ? error->message : "api COMMAND FABRIC [--OPTION VALUE...]");
    return 2;
}
