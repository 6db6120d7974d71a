#include "report/route.h"

#include <string.h>

#include "ibsim/base/text/digits.h"
#include "report/text/table.h"

/* A file of the folder, as one word for a shell. */
static char *shell_path(const IbfWrittenTables *written, const char *name)
{
    g_autofree char *path = g_build_filename(written->absolute_folder, name, NULL);
    const bool plain = !path[strspn(path, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_./")];
    return plain ? g_steal_pointer(&path) : g_shell_quote(path);
}

static void write_steps(GString *out, const IbfWrittenTables *written)
{
    g_autofree char *lids = shell_path(written, written->lids_file);
    g_autofree char *tables = shell_path(written, IBF_LOAD_FILE);
    g_string_append(
        out,
        "\nThese tables do not heal. If a cable or a switch fails, OpenSM still says SUBNET UP,\n"
        "and its paths stay dead. A host that is not in this fabric, such as one that was off\n"
        "during the dump, gets no routes. After any such change, dump and route again.\n");
    if (written->simulation_only)
        g_string_append(out,
                        "\nLoad them only into a simulation of this design. They do not fit real\n"
                        "switches, and would leave those with no routes.\n");
    if (written->subnets > 1)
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
        "opensm -R file,no_fallback -U %s -l %u -p 15 -x -D 0x43"
        " --dump_files_dir \"${OSM_TMP_DIR:-/var/log}\"\n"
        "\n3. When it says SUBNET UP, verify in another shell. sminfo must show a master of "
        "priority\n"
        "   15, and the verdict must be sound. This reads OpenSM's own dump, because dump_fts and\n"
        "   ibroute drop the highest LID if it is a multiple of 64.\n"
        "\nsminfo\n"
        "ibnetdiscover | ibfab check - --tables \"${OSM_TMP_DIR:-/var/log}/opensm-lfts.dump\"\n",
        lids, tables, written->lmc);
}

void ibf_write_written_tables(GString *out, const IbfWrittenTables *written)
{
    if (!written->files->len)
        return;
    g_autofree char *folder = g_utf8_make_valid(written->folder, -1);
    g_string_append_printf(out, "\nWritten to %s:\n", folder);
    g_autoptr(IbfTextTable) table = ibf_text_table_new("File\tHolds");
    IBF_EACH_POINTER (const IbfTableFile *, file, written->files)
        IBF_TABLE_ROW(table, ibf_text_cell(file->name), ibf_text_cell(file->content));
    ibf_text_table_write(table, 0, out);
    if (written->absolute_folder)
        write_steps(out, written);
    else
        g_string_append(out, "\nThese files are for study. Do not load them into OpenSM.\n");
}

void ibf_write_route(GString *out, const IbfCure *more_lanes, const IbfWrittenTables *written)
{
    if (more_lanes->routing.lanes)
        g_string_append_printf(out,
                               "\nWith --lanes %u: no loop, and a worst link load of %s. Stock "
                               "OpenSM cannot load that.\n",
                               more_lanes->routing.lanes,
                               ibf_digits(more_lanes->max_link_load).text);
    ibf_write_written_tables(out, written);
}
