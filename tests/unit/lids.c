#include "tests/support/fabrics.h"

static unsigned lid_of(const IbfFabric *fabric, const char *name)
{
    const IbfPortId port = ibf_fabric_resolve(fabric, name, MUST);
    REQUIRE(port != IBF_NONE);
    return ibf_fabric_port(fabric, port)->lid;
}

static const char two_switches[] = "Cougar A P1 Buffalo S1 P3\n"
                                   "Cougar B P1 Buffalo S1 P1\n"
                                   "Buffalo S1 P2 Buffalo S2 P1\n"
                                   "Cougar C P1 Buffalo S2 P2\n";

static void breadth_first_and_aligned(void)
{
    g_autoptr(IbfFabric) fabric = test_fabric(two_switches);
    REQUIRE(ibf_fabric_assign_lids(fabric, IBF_NONE, 2, MUST));
    CHECK_INT(lid_of(fabric, "A"), 4);
    CHECK_INT(lid_of(fabric, "S1"), 8);
    CHECK_INT(lid_of(fabric, "B"), 12);
    CHECK_INT(lid_of(fabric, "S2"), 16);
    CHECK_INT(lid_of(fabric, "C"), 20);
    CHECK_INT(ibf_fabric_lmc(fabric), 2);
}

static void starts_at_the_subnet_manager(void)
{
    g_autoptr(IbfFabric) fabric = test_fabric(two_switches);
    REQUIRE(ibf_fabric_assign_lids(fabric, ibf_fabric_resolve(fabric, "C", MUST), 0, MUST));
    CHECK_INT(lid_of(fabric, "C"), 1);
    CHECK_INT(lid_of(fabric, "S1"), 3);
    CHECK_INT(lid_of(fabric, "B"), 4);
    CHECK_INT(lid_of(fabric, "A"), 5);
}

/* `planes` separate chains of 254-port switches, with 200 hosts on each switch. */
static IbfFabric *chains(unsigned planes, unsigned length)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (unsigned s = 0; s < planes * length; s++) {
        for (unsigned h = 1; h <= 200; h++)
            g_string_append_printf(text, "Cougar H%u-%u P1 SW_254 S%u P%u\n", s, h, s, h);
        if (s % length)
            g_string_append_printf(text, "SW_254 S%u P253 SW_254 S%u P254\n", s - 1, s);
    }
    return test_fabric(text->str);
}

static void planes_start_again_when_lids_run_out(void)
{
    g_autoptr(IbfFabric) fabric = chains(2, 1);
    REQUIRE(ibf_fabric_assign_lids(fabric, IBF_NONE, 0, MUST));
    CHECK_INT(lid_of(fabric, "H1-1"), 202);
    REQUIRE(ibf_fabric_assign_lids(fabric, IBF_NONE, 7, MUST));
    CHECK_INT(lid_of(fabric, "H1-1"), 128);
}

static void a_full_subnet_is_refused(void)
{
    g_autoptr(IbfFabric) fabric = chains(1, 2);
    GError *error = NULL;
    CHECK(!ibf_fabric_assign_lids(fabric, IBF_NONE, 7, &error));
    CHECK_ERROR(&error, IBF_ERROR_LIMIT, "need 51202 LIDs at LMC 7, but a subnet has only 49151");
    CHECK(!ibf_fabric_has_lids(fabric));
    CHECK(!ibf_fabric_assign_lids(fabric, IBF_NONE, 8, &error));
    CHECK_ERROR(&error, IBF_ERROR_LIMIT, "at most 7");
}

const TestCase lids_tests[] = {
    TEST(breadth_first_and_aligned),
    TEST(starts_at_the_subnet_manager),
    TEST(planes_start_again_when_lids_run_out),
    TEST(a_full_subnet_is_refused),
    {0},
};
