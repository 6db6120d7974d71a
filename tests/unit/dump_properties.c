/* What must hold for every format of dump, on random fabrics. */
#include <inttypes.h>
#include <string.h>

#include "ibsim/fabric.h"
#include "tests/support/dumps.h"

typedef enum {
    RECORDS,
    LST,
    PORTS,
    IBLINKINFO,
    IBLINKINFO_LINES,
    DB_CSV,
    FORMS,
} Form;

static const char *const format_names[FORMS] = {"ibnetdiscover", "lst",        "ibnetdiscover-p",
                                                "iblinkinfo",    "iblinkinfo", "db_csv"};

static char *print_as(const IbfFabric *fabric, Form form)
{
    return form == PORTS    ? test_print_ports(fabric)
           : form == DB_CSV ? test_print_db_csv(fabric)
           : form <= LST    ? test_write_dump(fabric, format_names[form], NULL)
                            : test_print_iblinkinfo(fabric, form == IBLINKINFO_LINES);
}

static int compare_texts(gconstpointer a, gconstpointer b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static char *sorted_text(GPtrArray *lines)
{
    g_ptr_array_sort(lines, compare_texts);
    g_ptr_array_add(lines, NULL);
    return g_strjoinv("\n", (char **)lines->pdata);
}

/* Each end of each link, with all that this form can hold of it. */
static char *summary(const IbfFabric *fabric, Form form)
{
    const bool has_lmc = form == RECORDS || form == DB_CSV, has_nodes = has_lmc || form == LST;
    g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);
    for (IbfPortId id = 0; id < fabric->port_count; id++) {
        const IbfPort *port = &fabric->ports[id],
                      *holder = &fabric->ports[ibf_lid_port(fabric, id)];
        const IbfNode *node = ibf_port_node(fabric, id);
        if (port->peer == IBF_NONE)
            continue;
        g_ptr_array_add(
            lines, g_strdup_printf(
                       "%s %s[%u] %s[%u] %s lid %u/%u %" PRIx64 " %" PRIx64 " %" PRIx64 " %u",
                       ibf_node_kind_name(node->kind), node->name, port->number,
                       ibf_port_node(fabric, port->peer)->name, fabric->ports[port->peer].number,
                       ibf_rate_name(port->rate).text, holder->lid, has_lmc ? holder->lmc : 0,
                       port->guid, has_nodes ? node->guid : 0, has_nodes ? node->system_guid : 0,
                       has_nodes ? node->port_count : 0));
    }
    return sorted_text(lines);
}

static void check_same(const IbfFabric *found, const IbfFabric *expected, Form form)
{
    g_autofree char *found_text = summary(found, form), *expected_text = summary(expected, form);
    CHECK(ibf_fabric_verify(found, MUST));
    CHECK_TEXT(found_text, expected_text);
    CHECK_TEXT(ibf_fabric_format(found), format_names[form]);
    CHECK(!ibf_findings_have_fault(found->findings));
}

static void designs_come_back_from_both_writers(void)
{
    for (uint32_t seed = 1; seed <= 60; seed++) {
        g_autoptr(IbfFabric) design =
            test_random_fabric((TestShape){.seed = seed, .islands = seed % 3, .lmc = seed % 2});
        for (Form form = RECORDS; form <= LST; form++) {
            test_context("seed %u, form %d", seed, form);
            g_autofree char *text = print_as(design, form);
            g_autoptr(IbfFabric) back = test_fabric(text);
            check_same(back, design, form);
            CHECK(back->nodes[0].guid_made_up);
            g_autofree char *again = print_as(back, form);
            CHECK_TEXT(again, text);
        }
    }
}

static void every_form_gives_the_same_fabric(void)
{
    for (uint32_t seed = 1; seed <= 40; seed++) {
        g_autoptr(IbfFabric) fabric =
            test_running_fabric((TestShape){.seed = seed, .lmc = seed % 3});
        for (Form form = 0; form < FORMS; form++) {
            test_context("seed %u, form %d", seed, form);
            g_autofree char *text = print_as(fabric, form);
            g_autoptr(IbfFabric) back = test_fabric(text);
            check_same(back, fabric, form);
            CHECK(!ibf_findings_find(back->findings, "passed-over"));
        }
    }
}

static void a_cut_never_goes_unnoticed(void)
{
    g_autoptr(IbfFabric) fabric =
        test_running_fabric((TestShape){.seed = 5, .switches = 3, .ports = 5});
    for (Form form = 0; form < FORMS; form++) {
        g_autofree char *text = print_as(fabric, form);
        g_autofree char *whole = summary(fabric, form);
        for (size_t size = strlen(text) - 1; size > 0; size--) {
            if (size % 7 && text[size] != '\n' && text[size - 1] != '\n')
                continue;
            test_context("form %d, %zu bytes", form, size);
            g_autoptr(GError) error = NULL;
            g_autoptr(IbfFabric) cut = ibf_fabric_read_bytes("in", text, size, NULL, &error);
            if (!cut) {
                CHECK_ERROR(&error, IBF_ERROR_INPUT, "in:");
            } else if (!ibf_findings_find(cut->findings, "cut-short") &&
                       !ibf_findings_find(cut->findings, "no-links") &&
                       !ibf_findings_find(cut->findings, "listed-once")) {
                g_autofree char *found = summary(cut, form);
                CHECK_TEXT(found, whole);
            }
        }
    }
}

static void untidy_saves_change_nothing(void)
{
    static const struct {
        const char *before, *from, *to, *after;
    } saves[] = {
        {"\xEF\xBB\xBF", "\n", "\r\n", ""},
        {"", "\n", "\r", ""},
        {"", "\t", "    ", ""},
        {"", "\n\n", "\n", ""},
        {"", "\n", "  \n\n", "\x1A"},
        {"[root@n1 ~]# scan\nsrc/query_smp.c:195; umad (DR path slid 0; dlid 0; 0,1 Attr 0x11:0) "
         "bad "
         "status 110; Connection timed out\n",
         "\n", "\n", "[root@n1 ~]# "},
    };
    g_autoptr(IbfFabric) fabric = test_running_fabric((TestShape){.seed = 9});
    for (Form form = 0; form < FORMS; form++) {
        for (size_t i = 0; i < G_N_ELEMENTS(saves); i++) {
            test_context("form %d, save %zu", form, i);
            g_autofree char *clean = print_as(fabric, form);
            g_autoptr(GString) text = g_string_new(clean);
            g_string_replace(text, saves[i].from, saves[i].to, 0);
            g_string_append(g_string_prepend(text, saves[i].before), saves[i].after);
            g_autoptr(IbfFabric) back = test_fabric(text->str);
            check_same(back, fabric, form);
            CHECK_INT(ibf_findings_find(back->findings, "passed-over") != NULL,
                      saves[i].before[0] == '[');
        }
    }
}

static void long_noise_and_repeats_change_nothing(void)
{
    g_autoptr(IbfFabric) fabric = test_running_fabric((TestShape){.seed = 11});
    for (Form form = 0; form < FORMS; form++) {
        test_context("form %d", form);
        g_autofree char *clean = print_as(fabric, form);
        g_autoptr(GString) text = g_string_new(NULL);
        for (int i = 0; i < 1000; i++)
            g_string_append(text, "ibwarn: [4242] mad_rpc: recv failed: Connection timed out\n");
        g_string_append(g_string_append(text, clean), clean);
        g_autoptr(IbfFabric) back = test_fabric(text->str);
        check_same(back, fabric, form);
        CHECK_INT(back->node_count, fabric->node_count);
    }
}

static void damage_gives_a_sound_fabric_or_a_message(void)
{
    static const char bytes[] = "0123456789af \n\"'[](){}:,-#x";
    g_autoptr(IbfFabric) fabric = test_running_fabric((TestShape){.seed = 3, .switches = 3});
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (Form form = 0; form < FORMS; form++) {
        g_autofree char *clean = print_as(fabric, form);
        const int size = (int)strlen(clean);
        for (int trial = 0; trial < 200; trial++) {
            test_context("form %d, trial %d", form, trial);
            g_autofree char *text = g_strdup(clean);
            for (int i = 0; i <= trial % 4; i++)
                text[g_rand_int_range(random, 0, size)] =
                    bytes[g_rand_int_range(random, 0, sizeof bytes - 1)];
            g_autoptr(GError) error = NULL;
            g_autoptr(IbfFabric) read =
                ibf_fabric_read_bytes("in", text, (size_t)size, NULL, &error);
            if (read)
                CHECK(ibf_fabric_verify(read, MUST));
            else
                CHECK_ERROR(&error, IBF_ERROR_INPUT, "in:");
        }
    }
}

const TestCase dump_properties_tests[] = {
    TEST(designs_come_back_from_both_writers),
    TEST(every_form_gives_the_same_fabric),
    TEST(a_cut_never_goes_unnoticed),
    TEST(untidy_saves_change_nothing),
    TEST(long_noise_and_repeats_change_nothing),
    TEST(damage_gives_a_sound_fabric_or_a_message),
    {0},
};
