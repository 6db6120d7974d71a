#include "report/regress.h"

#include "ibsim/base/arrays.h"
#include "ibsim/base/text/xml.h"
#include "report/text/table.h"
#include "report/text/text.h"

enum {
    MAX_DIFFERENCES = 40 /* shown for one case */
};

static IbfCell value_cell(IbfCaseValue value)
{
    if (value.kind == IBF_VALUE_INTEGER)
        return ibf_count_cell((uint64_t)value.integer);
    return value.kind == IBF_VALUE_REAL ? ibf_real_cell(value.real, 2) : ibf_text_cell(value.text);
}

static GString *details_of(const IbfCaseResult *result)
{
    GString *out = g_string_new(result->message->str);
    g_string_append(out, out->len ? "\n" : "");
    g_autoptr(IbfTextTable) table = ibf_text_table_new("Where\tBin\tGolden\tFound");
    for (guint i = 0; i < MIN(result->differences->len, MAX_DIFFERENCES); i++) {
        const IbfCaseDifference *each = result->differences->pdata[i];
        IBF_TABLE_ROW(table, ibf_text_cell(each->where), ibf_text_cell(each->bin),
                      value_cell(each->golden), value_cell(each->found));
    }
    if (result->differences->len)
        ibf_text_table_write(table, result->differences->len, out);
    return out;
}

static void write_indented(GString *out, const char *text)
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line; line++)
        if (**line)
            g_string_append_printf(out, "    %s\n", *line);
}

static void write_fuzz(GString *out, const IbfRegress *regress)
{
    ibf_write_field(out, "Engine", "%s", regress->engine);
    ibf_write_field(out, "Trials", "%s, of which %s failed and %s were declined",
                    ibf_digits(regress->trials).text, ibf_digits(regress->failed).text,
                    ibf_digits(regress->declined).text);
    IBF_EACH_POINTER (const IbfCaseResult *, each, regress->cases) {
        if (each->status == IBF_CASE_PASSED)
            continue;
        g_string_append_printf(out, "\n%s: %s\n", each->name, each->message->str);
        write_indented(out, each->smallest.command ? each->smallest.command : each->smallest.topo);
    }
}

void ibf_write_regress(GString *out, const IbfRegress *regress)
{
    if (regress->engine) {
        write_fuzz(out, regress);
        return;
    }
    IBF_EACH_POINTER (const IbfCaseResult *, each, regress->cases) {
        g_autoptr(GString) details = details_of(each);
        g_string_append_printf(out, "%-8s %s\n",
                               each->status == IBF_CASE_FAILED ? "FAILED"
                                                               : ibf_case_status_name(each->status),
                               each->name);
        write_indented(out, details->str);
    }
    g_string_append_printf(out, "%u passed, %u failed", regress->passed, regress->failed);
    if (regress->updated)
        g_string_append_printf(out, ", %u updated", regress->updated);
    g_string_append_c(out, '\n');
}

/* XML has no way to write most control characters. */
static char *for_xml(const char *text)
{
    char *copy = g_utf8_make_valid(text, -1);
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

char *ibf_regress_to_junit(const IbfRegress *regress)
{
    g_autoptr(xmlDoc) document = xmlNewDoc(BAD_CAST "1.0");
    xmlNode *suite = xmlNewNode(NULL, BAD_CAST "testsuite");
    xmlDocSetRootElement(document, suite);
    size_t failures = 0, errors = 0;
    IBF_EACH_POINTER (const IbfCaseResult *, each, regress->cases) {
        xmlNode *test = xmlNewChild(suite, NULL, BAD_CAST "testcase", NULL);
        set_attribute(test, "classname", "ibfab.regress");
        set_attribute(test, "name", each->name);
        const bool failed = each->status == IBF_CASE_FAILED;
        if (!failed && each->status != IBF_CASE_ERROR)
            continue;
        ++*(failed ? &failures : &errors);
        g_autoptr(GString) details = details_of(each);
        g_string_append(details, each->smallest.topo ? each->smallest.topo : "");
        g_autofree char *text = for_xml(details->str);
        set_attribute(
            xmlNewTextChild(test, NULL, BAD_CAST(failed ? "failure" : "error"), BAD_CAST text),
            "message", each->message->str);
    }
    set_attribute(suite, "name", "ibfab regress");
    set_count(suite, "tests", regress->cases->len);
    set_count(suite, "failures", failures);
    set_count(suite, "errors", errors);
    xmlChar *bytes = NULL;
    int size = 0;
    xmlDocDumpFormatMemoryEnc(document, &bytes, &size, "UTF-8", 1);
    char *text = g_strndup((const char *)bytes, (gsize)size);
    xmlFree(bytes);
    return text;
}
