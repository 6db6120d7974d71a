#include "report/loading.h"

#include <string.h>

#include "report/tables.h"
#include "report/text/text.h"

/* A file of the folder, as one word for a shell. */
static char *shell_path(const json_t *loading, const char *name)
{
    g_autofree char *path = g_build_filename(ibf_get_text(loading, "folder"), name, NULL);
    const bool plain = !path[strspn(path, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_./")];
    return plain ? g_steal_pointer(&path) : g_shell_quote(path);
}

static void write_steps(const json_t *data, const json_t *loading, GString *out)
{
    g_autofree char *lids = shell_path(loading, ibf_get_text(loading, "lids"));
    g_autofree char *tables = shell_path(loading, IBF_LOAD_FILE);
    g_string_append(
        out,
        "\nThese tables do not heal. If a cable or a switch fails, OpenSM still says SUBNET UP,\n"
        "and its paths stay dead. A host that is not in this fabric, such as one that was off\n"
        "during the dump, gets no routes. After any such change, dump and route again.\n");
    if (json_is_true(json_object_get(loading, "simulation_only")))
        g_string_append(out,
                        "\nLoad them only into a simulation of this design. They do not fit real\n"
                        "switches, and would leave those with no routes.\n");
    if (ibf_get_integer(loading, "subnets") > 1)
        g_string_append(
            out,
            "\nTake these steps for each subnet, with its own OSM_CACHE_DIR and OSM_TMP_DIR, and\n"
            "the guid2lid that is listed for it. On a host with several ports, choose one with\n"
            "-g GUID for opensm, and with -C and -P for sminfo and ibnetdiscover.\n");
    g_string_append_printf(
        out,
        "\n1. Stop every subnet manager, standby ones and those in switches too. Beside another\n"
        "   master, OpenSM loads nothing.\n"
        "2. Start OpenSM as root. It reads the file of -U at each heavy sweep, so leave that in\n"
        "   place. Do not load opensm-lfts.dump: with it, OpenSM can abort when a rack is off.\n"
        "\ncp %s \"${OSM_CACHE_DIR:-/var/cache/opensm}/guid2lid\"\n"
        "rm -f \"${OSM_TMP_DIR:-/var/log}/opensm-lfts.dump\"\n"
        "opensm -R file,no_fallback -U %s -l %lld -p 15 -x -D 0x43"
        " --dump_files_dir \"${OSM_TMP_DIR:-/var/log}\"\n"
        "\n3. When it says SUBNET UP, verify in another shell. sminfo must show a master of "
        "priority\n"
        "   15, and the verdict must be sound. This reads OpenSM's own dump, because dump_fts and\n"
        "   ibroute drop the highest LID if it is a multiple of 64.\n"
        "\nsminfo\n"
        "ibnetdiscover | ibfab check - --tables \"${OSM_TMP_DIR:-/var/log}/opensm-lfts.dump\"\n",
        lids, tables, ibf_get_integer(data, "lmc"));
}

void ibf_write_loading(const json_t *data, GString *out)
{
    const json_t *files = json_object_get(data, "files");
    if (!json_array_size(files))
        return;
    g_string_append_printf(out, "\nWritten to %s:\n", ibf_get_text(data, "folder"));
    ibf_write_table(
        out, files,
        (const IbfColumn[]){{"file", "File", 0, false}, {"content", "Holds", 0, false}, {0}}, 0);
    const json_t *loading = json_object_get(data, "loading");
    if (json_is_object(loading))
        write_steps(data, loading, out);
    else
        g_string_append(out, "\nThese files are for study. Do not load them into OpenSM.\n");
}
