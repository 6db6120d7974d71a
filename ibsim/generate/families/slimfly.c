/* Slim Fly of Besta and Hoefler (2014): the McKay-Miller-Siran graph of diameter 2 over the field
 * of q elements. Switch (0, x, y) is a point, and switch (1, m, c) the line y = mx + c. */
#include "ibsim/generate/family.h"

enum {
    Q,
    HOSTS,
    RADIX
};

enum {
    MAX_Q = 256 /* above any that fits in a subnet */
};

/* An element is a polynomial, held as the number whose digits in base `prime` are its
 * coefficients. */
typedef struct {
    uint32_t q, prime;
    uint32_t power[MAX_Q]; /* of a primitive element */
    uint32_t log[MAX_Q];
} Field;

/* 0 unless q is a power of a prime. */
static uint32_t prime_of(uint32_t q)
{
    uint32_t prime = 2;
    while (q % prime)
        prime++;
    while (q % prime == 0)
        q /= prime;
    return q == 1 ? prime : 0;
}

/* a + times * b */
static uint32_t add(const Field *field, uint32_t a, uint32_t times, uint32_t b)
{
    uint32_t sum = 0;
    for (uint32_t place = 1; place < field->q; place *= field->prime)
        sum += (a / place + times * (b / place)) % field->prime * place;
    return sum;
}

static uint32_t multiply(const Field *field, uint32_t a, uint32_t b)
{
    return a && b ? field->power[(field->log[a] + field->log[b]) % (field->q - 1)] : 0;
}

/* Takes `rest` as the value of x^n, and is true if the powers of x are then all elements but 0. */
static bool try_polynomial(Field *field, uint32_t rest)
{
    uint32_t element = 1, exponent = 0;
    do {
        field->power[exponent] = element;
        field->log[element] = exponent++;
        const uint32_t shifted = element * field->prime;
        element = add(field, shifted % field->q, shifted / field->q, rest);
    } while (element != 1 && exponent < field->q - 1);
    return element == 1 && exponent == field->q - 1;
}

static void field_init(Field *field, uint32_t q)
{
    *field = (Field){.q = q, .prime = prime_of(q)};
    g_assert(q > 1 && field->prime);
    for (uint32_t rest = 1; !try_polynomial(field, rest);)
        rest++;
}

/* The neighbours that a switch has in its own rack: (q - d) / 2 for q = 4w + d, with d from -1
 * to 1. */
static uint32_t local_degree(uint32_t q)
{
    return q % 4 == 3 ? (q + 1) / 2 : q / 2;
}

/* The differences between such neighbours, after Hafner (2004). */
static uint32_t local_step(const Field *field, uint32_t side, uint32_t index)
{
    const bool odd_half = field->q % 4 == 3 && index >= local_degree(field->q) / 2;
    return field->power[(2 * index - odd_half + side) % (field->q - 1)];
}

/* The paper's balance: hosts for half of the cables to switches. */
static uint32_t hosts_of(const IbfValue *values)
{
    const uint32_t q = values[Q].number;
    return ibf_value_or(&values[HOSTS], ibf_groups_of(q + local_degree(q), 2));
}

static bool measure(const IbfValue *values, IbfSize *size, GError **error)
{
    const uint32_t q = values[Q].number;
    size->switches = 2.0 * q * q;
    size->hosts = size->switches * hosts_of(values);
    size->ports = q + local_degree(q) + hosts_of(values);
    return prime_of(q) ||
           ibf_set_error(error, IBF_ERROR_USAGE, "q must be a prime or a power of one, not %u", q);
}

static void build(const IbfValue *values, IbfBuilder *builder)
{
    const uint32_t q = values[Q].number;
    Field field;
    field_init(&field, q);
    const IbfNodeId first = builder->fabric->node_count;
    const int digits = ibf_name_digits(q, 2);
    for (uint32_t sw = 0; sw < 2 * q * q; sw++)
        ibf_build_switch(builder, "rack%0*u-%c%0*u", digits, sw / q % q + 1, sw < q * q ? 'a' : 'b',
                         digits, sw % q + 1);
    ibf_build_hosts(builder, first, hosts_of(values), 2 * q * q * hosts_of(values));
    for (uint32_t sw = 0; sw < 2 * q * q; sw++) {
        for (uint32_t i = 0; i < local_degree(q); i++) {
            const uint32_t other =
                sw - sw % q + add(&field, sw % q, 1, local_step(&field, sw >= q * q, i));
            if (sw < other)
                ibf_build_cable(builder, first + sw, first + other);
        }
    }
    for (uint32_t x = 0; x < q; x++)
        for (uint32_t m = 0; m < q; m++)
            for (uint32_t c = 0; c < q; c++)
                ibf_build_cable(builder, first + x * q + add(&field, c, 1, multiply(&field, m, x)),
                                first + (q + m) * q + c);
}

const IbfFamily ibf_family_slimfly = {
    .name = "slimfly",
    .example = "q=5,hosts=4",
    .parameters =
        {
            [Q] = {.name = "q", .min = 3, .max = MAX_Q, .required = true},
            [HOSTS] = IBF_HOSTS_PARAMETER(.alias = "p"),
            [RADIX] = IBF_RADIX_PARAMETER(),
        },
    .measure = measure,
    .build = build,
};
