/* A user's price list: a table with the columns item, price and watts. */
#pragma once

#include <ibfab/catalogue.h>

typedef struct {
    char *item; /* in its standard spelling */
    double price;
    double watts; /* NAN if not stated */
    uint32_t line;
} IbfPrice;

typedef struct IbfPrices IbfPrices;

/* It borrows the catalogue. directory may be NULL. The caller frees the result. */
IbfPrices *ibf_prices_read(const char *directory, const char *path, IbfCatalogue *catalogue,
                           GError **error);
void ibf_prices_free(IbfPrices *prices);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(IbfPrices, ibf_prices_free)

/* These give the most specific row that applies, or NULL. */

/* By any name of the type. O(rows). */
const IbfPrice *ibf_price_of_system(const IbfPrices *prices, const char *type);

/* Sets how many of the item one chip takes. ports is 0 if unknown; then only a list that prices all
 * switches alike has a row. */
const IbfPrice *ibf_price_of_switch(const IbfPrices *prices, unsigned ports, unsigned *units);
const IbfPrice *ibf_price_of_adapter(const IbfPrices *prices);
const IbfPrice *ibf_price_of_cable(const IbfPrices *prices, bool between_switches, IbfRate rate);
