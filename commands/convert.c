#include <string.h>

#include "commands/call/loaded.h"
#include "commands/table.h"
#include "ibsim/base/files/output.h"
#include "ibsim/base/text/json.h"
#include "ibsim/formats/write.h"

static bool write_to_file(const IbfLoaded *loaded, const IbfFormat *format,
                          const IbfWriteOptions *options, GError **error)
{
    g_autofree char *path = ibf_call_path(loaded->call, "target");
    g_autoptr(IbfOutput) output = ibf_output_open(path, options->inputs, error);
    return output &&
           ibf_fabric_write(loaded->fabric, format, options, ibf_output_stream(output),
                            loaded->findings, error) &&
           ibf_output_commit(output, error);
}

/* open_memstream() would drop, with no error, what it lacks the memory for. */
static ssize_t append(void *text, const char *bytes, size_t size)
{
    g_string_append_len(text, bytes, (gssize)size);
    return (ssize_t)size;
}

/* The library does not print, so what goes to standard output is a part of the result. */
static bool write_to_result(const IbfLoaded *loaded, const IbfFormat *format,
                            const IbfWriteOptions *options, IbfResult *result, GError **error)
{
    if (format->binary)
        return ibf_set_error(error, IBF_ERROR_USAGE,
                             "a workbook is not text; give it a file's name");
    FILE *stream = fopencookie(result->text, "w", (cookie_io_functions_t){.write = append});
    if (!stream)
        return ibf_set_error(error, IBF_ERROR_IO, "there is no memory for the output");
    const bool written =
        ibf_fabric_write(loaded->fabric, format, options, stream, loaded->findings, error);
    fclose(stream);
    if (written)
        ibf_result_set(result, "text", ibf_json_text(result->text->str));
    return written;
}

static bool run_convert(const IbfCall *call, IbfResult *result, GError **error)
{
    const char *target = ibf_call_text(call, "target", "");
    const IbfFormat *format =
        ibf_format_for_writing(ibf_call_text(call, "to", NULL), target, error);
    g_autoptr(IbfCatalogue) own = NULL;
    g_autofree char *folder = ibf_call_path(call, "ibnl");
    const IbfWriteOptions options = {format ? ibf_call_catalogue(call, &own, error) : NULL, folder,
                                     ibf_call_text(call, "plane", NULL), call->inputs};
    g_auto(IbfLoaded) loaded = {0};
    if (!options.catalogue ||
        !ibf_loaded_read(&loaded, call, ibf_call_argument(call, "fabric", 0), result->findings,
                         error) ||
        ((ibf_call_has(call, "sm") || ibf_call_has(call, "lmc")) &&
         !ibf_loaded_assign_lids(&loaded, error)))
        return false;
    ibf_result_set(result, "from", json_string(ibf_fabric_format(loaded.fabric)));
    ibf_result_set(result, "to", json_string(format->name));
    ibf_result_set(result, "file", ibf_json_text(target));
    return strcmp(target, "-") == 0 ? write_to_result(&loaded, format, &options, result, error)
                                    : write_to_file(&loaded, format, &options, error);
}

static const IbfOption *const options[] = {
    IBF_FABRIC_OPTIONS,
    IBF_OPTION(.name = "target", .type = IBF_OPTION_PATH, .written = true, .value_name = "OUT",
               .help = "the file to write (- is standard output)", .positional = true,
               .required = true),
    IBF_TEXT("to", "FORMAT", .help = "the format to write (default: by the extension of OUT)"),
    IBF_OPTION(.name = "ibnl", .type = IBF_OPTION_PATH, .written = true, .value_name = "FOLDER",
               .help = "write a .topo for ibdm 1.5.7, and its system types into FOLDER"),
    IBF_TEXT("plane", "SWITCH",
             .help = "for Slurm, list servers in this switch's plane (default: the compute plane)"),
    NULL,
};

const IbfCommand ibf_command_convert = {
    .name = "convert",
    .summary = "write a fabric in another format",
    .description = "The formats are topo, cables, ibnetdiscover (.net, which ibsim reads), lst,\n"
                   "graphml, dot, csv and xlsx (cabling sheets), and slurm (topology.conf).\n"
                   "Notes on standard error say what the format cannot hold.",
    .example = "clusters/FourRails.topo cables.xlsx",
    .options = options,
    .run = run_convert,
    .findings_apart = true,
};
