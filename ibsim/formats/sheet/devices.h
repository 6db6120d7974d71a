/* Models of the devices that a sheet names without a catalogue type, from their plugs' labels. */
#pragma once

#include "ibsim/systems/template.h"

typedef enum {
    IBF_ROLE_UNKNOWN,
    IBF_ROLE_SWITCH,
    IBF_ROLE_SERVER,
} IbfRole;

/* What a word such as "leaf", "Host" or "HCA" says. */
IbfRole ibf_role_parse(const char *word);

/* What a label such as "mlx5_0" or "Blade 3_Port 2/7" says of its device. */
IbfRole ibf_role_of_label(const char *label);

/* A guess from a device's name, such as "r1-leaf04" or "gpu017". */
IbfRole ibf_role_of_name(const char *name);

/* Reads "7", "P7", "Port 7" or "IB Port #7". */
bool ibf_label_number(const char *label, uint32_t *number);

/* The chip's port behind such a label, behind a console's "IB1/7", or behind "1/4/2", "4/2" or
 * "sw4p2" on a cage of two; else 0. */
uint32_t ibf_label_port(const char *label);

/* The same on a switch whose cages can be split, where the whole cage 7 is port 13. */
uint32_t ibf_label_split_port(const char *label);

/* Do the distinct labels of one switch leave no doubt of each one's port? */
bool ibf_labels_tell_ports(const GPtrArray *labels);

/* labels are distinct and last as long as the pool; this sorts them. The caller frees the result.
 */
IbfTemplate *ibf_device_template(IbfPool *pool, IbfRole role, GPtrArray *labels);
