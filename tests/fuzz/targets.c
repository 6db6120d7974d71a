#include "tests/fuzz/targets.h"

#include <archive.h>
#include <archive_entry.h>
#include <string.h>
#include <unistd.h>

#include "analysis/regress/cases.h"
#include "analysis/regress/stat_diff.h"
#include "ibsim/formats/write.h"
#include "ibsim/generate/generate.h"

#define CORPUS "tests/fuzz/corpus/"
#define SMALL "fabric " CORPUS "ibnetdiscover/small.net"

enum {
    MAX_EXERCISED = 600 /* ports; a larger fabric is only read, to keep the fuzzer quick */
};

static G_GNUC_PRINTF(2, 3) void blame(FuzzRun *run, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (!run->fault)
        run->fault = g_strdup_vprintf(format, arguments);
    va_end(arguments);
}

/* A call either succeeds or says why not. Returns `succeeded`. */
static bool settle(FuzzRun *run, bool succeeded, const GError *error)
{
    if (succeeded == (error != NULL))
        blame(run, "%s", error ? error->message : "a call failed and gave no error");
    return succeeded;
}

static bool take(FuzzRun *run, bool succeeded, const GError *error)
{
    if (error && !run->refusal)
        run->refusal = g_strdup(error->message);
    return settle(run, succeeded, error);
}

/* The same input always makes the same choice. */
static unsigned choose(const FuzzRun *run, unsigned count)
{
    g_autoptr(GBytes) bytes = g_bytes_new_static(run->data, run->size);
    return g_bytes_hash(bytes) % count;
}

static char *save_input(FuzzRun *run)
{
    char *path = g_build_filename(run->folder, run->target->file, NULL);
    if (!g_file_set_contents_full(path, run->data, (gssize)run->size, 0, 0600, NULL))
        blame(run, "cannot write %s", path);
    return path;
}

static void render(FuzzRun *run, const IbfResult *result)
{
    for (IbfRendering rendering = IBF_RENDER_TEXT; rendering <= IBF_RENDER_CSV; rendering++) {
        g_autofree char *text = ibf_result_render(result, rendering);
        if (!g_utf8_validate(text, -1, NULL) || strpbrk(text, "\a\b\033"))
            blame(run, "this is not plain text:\n%s", text);
    }
    if (json_array_size(json_object_get(ibf_result_data(result), "findings")) !=
        ibf_findings_count(ibf_result_findings(result)))
        blame(run, "a finding is missing from the result");
}

/* "*" stands for the fabric. */
static bool run_command(FuzzRun *run, const char *line, const IbfFabric *fabric, GError **error)
{
    g_auto(GStrv) words = g_strsplit(line, " ", -1);
    const IbfCommand *command = ibf_command_find(words[0], error);
    if (!command)
        return false;
    g_autoptr(IbfContext) context = ibf_context_new(NULL);
    g_autoptr(IbfCall) call = ibf_call_new(command, context);
    for (char **word = words + 1; *word; word += 2) {
        g_autofree char *value = *word[1] == '@'   ? save_input(run)
                                 : *word[1] == '%' ? g_strndup(run->data, run->size)
                                                   : g_strdup(word[1]);
        if (*word[1] == '*' ? !ibf_call_set_fabric(call, word[0], fabric, error)
                            : !ibf_call_set(call, word[0], value, error))
            return false;
    }
    g_autoptr(IbfResult) result = ibf_call_run(call, error);
    if (result)
        render(run, result);
    return result != NULL;
}

static void try_command(FuzzRun *run)
{
    g_autoptr(GError) error = NULL;
    const bool ran = run_command(run, run->target->call, NULL, &error);
    take(run, ran, error);
}

static bool is_usual(const IbfFabric *fabric, IbfPortId port)
{
    const IbfNodeKind kind = ibf_port_node(fabric, port)->kind;
    return kind == IBF_NODE_SWITCH || kind == IBF_NODE_ADAPTER;
}

/* Among switches and adapters; most formats have no other nodes. */
static unsigned link_count(const IbfFabric *fabric)
{
    unsigned ends = 0;
    for (IbfPortId port = 0; port < fabric->port_count; port++)
        ends += fabric->ports[port].peer != IBF_NONE && is_usual(fabric, port) &&
                is_usual(fabric, fabric->ports[port].peer);
    return ends / 2;
}

/* What is written with no warning of a loss must read back with all its links. */
static void write_and_read(FuzzRun *run, const IbfFabric *fabric, IbfCatalogue *catalogue)
{
    static const char *const names[] = {"topo",    "cables", "ibnetdiscover", "lst",
                                        "graphml", "csv",    "dot",           "slurm"};
    const IbfFormat *format =
        ibf_format_for_writing(names[choose(run, G_N_ELEMENTS(names))], "", NULL);
    g_autoptr(IbfFindings) losses = ibf_findings_new();
    g_autoptr(GError) error = NULL;
    g_autofree char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    const bool written = ibf_fabric_write(
        fabric, format, &(IbfWriteOptions){.catalogue = catalogue}, stream, losses, &error);
    fclose(stream);
    bool warned = false;
    for (uint32_t i = 0; i < ibf_findings_count(losses); i++)
        warned |= ibf_findings_get(losses, i)->severity != IBF_SEVERITY_NOTE;
    if (!settle(run, written, error) || !format->read || warned || !link_count(fabric))
        return;
    g_autofree char *name = g_strconcat("written.", format->extension, NULL);
    g_autoptr(IbfFabric) copy =
        ibf_fabric_read_bytes(name, text, size, &(IbfReadOptions){.catalogue = catalogue}, &error);
    if (!copy || link_count(copy) < link_count(fabric))
        blame(run, "%s\nin:\n%s", copy ? "a link is lost" : error->message, text);
}

static void exercise(FuzzRun *run, const IbfFabric *fabric, IbfCatalogue *catalogue)
{
    static const char *const calls[] = {
        "info fabric * list links",
        "sim fabric * engine enhanced lmc 1",
        "check fabric * engine updn switch-paths yes",
        "check fabric * engine dnup up-down yes",
        "check fabric * engine dfsssp",
        "check fabric * engine ftree",
        "check fabric * engine balanced",
        "check fabric * engine ar_updn",
        "check fabric * engine dor links yes",
        "traffic fabric * engine minhop samples 2",
        "diff planned * found *",
    };
    g_autoptr(GError) error = NULL;
    if (!ibf_fabric_verify(fabric, &error))
        blame(run, "%s", error->message);
    if (error || fabric->port_count > MAX_EXERCISED)
        return;
    write_and_read(run, fabric, catalogue);
    const char *const chosen[] = {"check fabric *", calls[choose(run, G_N_ELEMENTS(calls))]};
    for (size_t i = 0; i < G_N_ELEMENTS(chosen); i++) {
        const bool ran = run_command(run, chosen[i], fabric, &error);
        settle(run, ran, error);
        g_clear_error(&error);
    }
}

static void read_fabric(FuzzRun *run, const char *data, size_t size, IbfCatalogue *catalogue)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(IbfFabric) fabric = ibf_fabric_read_bytes(
        run->target->file, data, size, &(IbfReadOptions){.catalogue = catalogue}, &error);
    if (take(run, fabric != NULL, error))
        exercise(run, fabric, catalogue);
}

static void try_fabric(FuzzRun *run)
{
    g_autoptr(IbfCatalogue) catalogue = ibf_catalogue_new();
    read_fabric(run, run->data, run->size, catalogue);
}

/* No mutation gets past a zip's checksums, so this input is a workbook's parts, between form
 * feeds. */
static void try_workbook(FuzzRun *run)
{
    static const char *const paths[] = {"xl/workbook.xml", "xl/_rels/workbook.xml.rels", "xl/s.xml",
                                        "xl/1.xml", "xl/2.xml"};
    g_autofree char *text = g_strndup(run->data, run->size);
    g_auto(GStrv) parts = g_strsplit(text, "\f", G_N_ELEMENTS(paths));
    size_t size = run->size + (1 << 15);
    g_autofree char *zip = g_malloc(size);
    struct archive *archive = archive_write_new();
    archive_write_set_format_zip(archive);
    archive_write_zip_set_compression_store(archive);
    archive_write_open_memory(archive, zip, size, &size);
    for (size_t i = 0; i < G_N_ELEMENTS(paths) && parts[i]; i++) {
        struct archive_entry *entry = archive_entry_new();
        archive_entry_set_pathname(entry, paths[i]);
        archive_entry_set_filetype(entry, AE_IFREG);
        archive_entry_set_size(entry, (la_int64_t)strlen(parts[i]));
        archive_write_header(archive, entry);
        archive_write_data(archive, parts[i], strlen(parts[i]));
        archive_entry_free(entry);
    }
    archive_write_free(archive);
    g_autoptr(IbfCatalogue) catalogue = ibf_catalogue_new();
    read_fabric(run, zip, size, catalogue);
}

/* The input defines a type called Box. A line after a form feed has its modifiers. */
static void try_system(FuzzRun *run)
{
    const char *end = run->data + run->size, *feed = memchr(run->data, '\f', run->size);
    g_autofree char *config = feed ? g_strndup(feed + 1, (size_t)(end - feed - 1)) : NULL;
    run->size = (size_t)((feed ? feed : end) - run->data);
    g_autofree char *path = save_input(run);
    g_autoptr(IbfCatalogue) catalogue = ibf_catalogue_new();
    g_autoptr(IbfFabric) fabric = ibf_fabric_new();
    g_autoptr(GError) error = NULL;
    const bool built =
        ibf_catalogue_add_path(catalogue, path, &error) &&
        ibf_fabric_build_system(fabric, catalogue, "plain", "Box", NULL, &error) != IBF_NONE &&
        ibf_fabric_build_system(fabric, catalogue, "box", "Box", config, &error) != IBF_NONE;
    if (take(run, built, error))
        exercise(run, fabric, catalogue);
}

static void try_generator(FuzzRun *run)
{
    g_autofree char *text = g_strndup(run->data, run->size);
    g_autoptr(GError) error = NULL;
    IbfSize size;
    const bool possible = ibf_generator_size(text, &size, &error);
    if (!take(run, possible, error) || size.switches * size.ports > 4 * MAX_EXERCISED)
        return;
    g_autoptr(IbfFabric) fabric = ibf_generate(text, &error);
    g_autoptr(IbfCatalogue) catalogue = ibf_catalogue_new();
    if (take(run, fabric != NULL, error))
        exercise(run, fabric, catalogue);
}

/* The cases are not run, since they may name any file. */
static void try_cases(FuzzRun *run)
{
    g_free(save_input(run));
    g_autoptr(GError) error = NULL;
    g_autoptr(IbfCases) all = ibf_cases_read(run->folder, NULL, &error);
    take(run, all != NULL, error);
    for (guint i = 0; all && i < all->cases->len; i++)
        if (strstr(g_array_index(all->cases, IbfCase, i).name, "/../"))
            blame(run, "a golden file would lie outside the folder");
}

static void try_sweep(FuzzRun *run)
{
    g_free(save_input(run));
    g_autofree char *line = g_strconcat("fail merge ", run->folder, NULL);
    g_autoptr(GError) error = NULL;
    const bool ran = run_command(run, line, NULL, &error);
    take(run, ran, error);
}

static size_t count_differences(const IbfSource *golden, const IbfSource *found)
{
    g_auto(IbfText) a = {0}, b = {0};
    g_autoptr(GPtrArray) differences = ibf_case_differences_new();
    if (ibf_text_init(&a, golden, NULL) && ibf_text_init(&b, found, NULL))
        ibf_stat_diff(differences, &a, &b);
    return differences->len;
}

static void try_stat(FuzzRun *run)
{
    const IbfSource input = {.name = "input", .data = run->data, .size = run->size};
    g_autoptr(IbfSource) golden = ibf_source_open(NULL, "golden/Ring.stat", NULL);
    if (count_differences(&input, &input))
        blame(run, "a file differs from itself");
    if (!count_differences(&input, golden) != !count_differences(golden, &input))
        blame(run, "two files differ one way round only");
}

const FuzzTarget fuzz_targets[] = {
    {"cables", "input.cables", try_fabric, NULL},
    {"topo", "input.topo", try_fabric, NULL},
    {"ibnetdiscover", "input.net", try_fabric, NULL},
    {"ports", "input.ports", try_fabric, NULL},
    {"iblinkinfo", "input.iblinkinfo", try_fabric, NULL},
    {"lst", "input.lst", try_fabric, NULL},
    {"db_csv", "input.db_csv", try_fabric, NULL},
    {"graphml", "input.graphml", try_fabric, NULL},
    {"csv", "input.csv", try_fabric, NULL},
    {"archive", "input", try_fabric, NULL},
    {"xlsx", "input.xlsx", try_workbook, NULL},
    {"ibnl", "Box.ibnl", try_system, NULL},
    {"system", "Box.xml", try_system, NULL},
    {"generator", "", try_generator, NULL},
    {"suite", "input.suite", try_cases, NULL},
    {"stat", "", try_stat, NULL},
    {"tables", "input", try_command, "check " SMALL " tables @ multicast-loops yes"},
    {"lanes", "input", try_command, "check " SMALL " tables " CORPUS "tables/small.fdbs tables @"},
    {"name-map", "input", try_command, "info " SMALL " node-name-map @ list links"},
    {"roots", "input", try_command, "check " SMALL " engine updn roots @"},
    {"prices", "input", try_command,
     "compare " SMALL " engine minhop pattern shift samples 1 prices @"},
    {"flows", "input", try_command, "traffic " SMALL " engine minhop flows @"},
    {"hosts", "", try_command, "traffic " SMALL " engine minhop samples 1 job %"},
    {"trace", "", try_command, "trace " SMALL " ends h1 ends %"},
    {"ibdm-2004", "input.cables", try_command, "sim fabric @ ibdm-2004 yes engine enhanced lmc 1"},
    {"health", "n1.json", try_command, "health file @ fabric clusters/TwoRacks.ibnetdiscover"},
    {"health-scan", "input.db_csv", try_command, "health file @ " SMALL},
    {"health-applied", "n1.json", try_command,
     "check fabric clusters/TwoRacks.ibnetdiscover health @"},
    {"results", "input", try_command, "locate " SMALL " engine minhop results @"},
    {"tping", "input", try_command,
     "locate " SMALL " engine minhop plan " CORPUS "results/plan.csv results @"},
    {"faults", "input", try_command, "fail " SMALL " engine minhop servers 16 trace @"},
    {"fault-rates", "input", try_command,
     "fail " SMALL " engine minhop rates @ servers 100 days 100 repair-days 1"},
    {"sweep", "input.jsonl", try_sweep, NULL},
    {0},
};

void fuzz_run(FuzzRun *run)
{
    run->target->run(run);
    g_autofree char *path = g_build_filename(run->folder, run->target->file, NULL);
    unlink(path);
}

void fuzz_run_clear(FuzzRun *run)
{
    g_free(run->refusal);
    g_free(run->fault);
}
