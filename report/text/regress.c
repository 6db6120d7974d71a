#include "report/regress.h"

#include "ibsim/base/text/xml.h"
#include "report/text/text.h"

enum {
    MAX_DIFFERENCES = 40 /* shown for one case */
};

static bool has_status(const json_t *row, const char *status)
{
    return g_str_equal(ibf_get_text(row, "status"), status);
}

static void write_details(GString *out, const json_t *row)
{
    static const IbfColumn columns[] = {
        {.key = "where", .title = "Where"},
        {.key = "bin", .title = "Bin"},
        {.key = "golden", .title = "Golden", .decimals = 2},
        {.key = "found", .title = "Found", .decimals = 2},
        {0},
    };
    if (*ibf_get_text(row, "message"))
        g_string_append_printf(out, "%s\n", ibf_get_text(row, "message"));
    if (json_array_size(json_object_get(row, "differences")))
        ibf_write_table(out, json_object_get(row, "differences"), columns, MAX_DIFFERENCES);
}

static void write_indented(GString *out, const char *text)
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line; line++)
        if (**line)
            g_string_append_printf(out, "    %s\n", *line);
}

static void write_fuzz(const json_t *data, GString *out)
{
    ibf_write_field(out, "Engine", "%s", ibf_get_text(data, "engine"));
    ibf_write_field(out, "Trials", "%s, of which %s failed and %s were declined",
                    ibf_get_digits(data, "trials").text, ibf_get_digits(data, "failed").text,
                    ibf_get_digits(data, "declined").text);
    IBF_FOR_EACH (row, json_object_get(data, "cases")) {
        if (has_status(row, "passed"))
            continue;
        g_string_append_printf(out, "\n%s: %s\n", ibf_get_text(row, "name"),
                               ibf_get_text(row, "message"));
        write_indented(out, ibf_get_text(row, *ibf_get_text(row, "command") ? "command" : "topo"));
    }
}

void ibf_write_regress(const json_t *data, GString *out)
{
    if (json_object_get(data, "trials")) {
        write_fuzz(data, out);
        return;
    }
    IBF_FOR_EACH (row, json_object_get(data, "cases")) {
        g_autoptr(GString) details = g_string_new(NULL);
        write_details(details, row);
        g_string_append_printf(out, "%-8s %s\n",
                               has_status(row, "failed") ? "FAILED" : ibf_get_text(row, "status"),
                               ibf_get_text(row, "name"));
        write_indented(out, details->str);
    }
    g_string_append_printf(out, "%lld passed, %lld failed", ibf_get_integer(data, "passed"),
                           ibf_get_integer(data, "failed"));
    if (ibf_get_integer(data, "updated"))
        g_string_append_printf(out, ", %lld updated", ibf_get_integer(data, "updated"));
    g_string_append_c(out, '\n');
}

/* XML has no way to write most control characters. */
static char *for_xml(const char *text)
{
    char *copy = g_strdup(text);
    for (char *c = copy; *c; c++)
        if (g_ascii_iscntrl(*c) && *c != '\n')
            *c = ' ';
    return copy;
}

static void set_attribute(xmlNode *element, const char *name, const char *value)
{
    g_autofree char *text = for_xml(value);
    xmlNewProp(element, BAD_CAST name, BAD_CAST text);
}

static void set_count(xmlNode *element, const char *name, size_t count)
{
    g_autofree char *text = g_strdup_printf("%zu", count);
    set_attribute(element, name, text);
}

char *ibf_regress_to_junit(const json_t *data)
{
    g_autoptr(xmlDoc) document = xmlNewDoc(BAD_CAST "1.0");
    xmlNode *suite = xmlNewNode(NULL, BAD_CAST "testsuite");
    xmlDocSetRootElement(document, suite);
    size_t failures = 0, errors = 0;
    IBF_FOR_EACH (row, json_object_get(data, "cases")) {
        xmlNode *test = xmlNewChild(suite, NULL, BAD_CAST "testcase", NULL);
        set_attribute(test, "classname", "ibfab.regress");
        set_attribute(test, "name", ibf_get_text(row, "name"));
        const bool failed = has_status(row, "failed");
        if (!failed && !has_status(row, "error"))
            continue;
        ++*(failed ? &failures : &errors);
        g_autoptr(GString) details = g_string_new(NULL);
        write_details(details, row);
        g_autofree char *text = for_xml(g_string_append(details, ibf_get_text(row, "topo"))->str);
        set_attribute(
            xmlNewTextChild(test, NULL, BAD_CAST(failed ? "failure" : "error"), BAD_CAST text),
            "message", ibf_get_text(row, "message"));
    }
    set_attribute(suite, "name", "ibfab regress");
    set_count(suite, "tests", json_array_size(json_object_get(data, "cases")));
    set_count(suite, "failures", failures);
    set_count(suite, "errors", errors);
    xmlChar *bytes = NULL;
    int size = 0;
    xmlDocDumpFormatMemoryEnc(document, &bytes, &size, "UTF-8", 1);
    char *text = g_strndup((const char *)bytes, (gsize)size);
    xmlFree(bytes);
    return text;
}
