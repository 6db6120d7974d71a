/* Fabrics for tests. Each call stops the test if it fails, and the caller frees the result. */
#pragma once

#include "tests/support/test.h"

/* From the text of a file in any format, which messages call "in". */
IbfFabric *test_fabric(const char *text);

/* Reads text that must be refused, and returns the error's message. */
char *test_refusal(const char *text);

/* A member left 0 is drawn from the seed. */
typedef struct {
    uint32_t seed;
    uint32_t switches;
    uint32_t islands; /* parts with no link between them; 0 is one */
    unsigned lmc;     /* 0 is LMC 0 */
    unsigned ports;   /* of each switch */
} TestShape;

/* An irregular fabric with its LIDs: shuffled ports, parallel cables, cables from a switch to
 * itself, systems of several chips, switches with no hosts and adapters with two ports. */
IbfFabric *test_random_fabric(TestShape shape);

/* From a generator, with its LIDs. */
IbfFabric *test_generated(const char *generator);

/* The fabric's hosts, as IbfPortId in rising order. */
GArray *test_hosts(const IbfFabric *fabric);
