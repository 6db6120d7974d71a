/* Cells that hold no value: what a spreadsheet leaves of one, and what people type in its place. */
#pragma once

#include "ibsim/base/error.h"

/* Stands for a workbook's formula that was saved without its result. */
#define IBF_CELL_UNCALCULATED "#UNCALCULATED!"

/* What a cell should hold. "mar-01" can be a host's name, but is no port's label. */
typedef enum {
    IBF_CELL_NAME,
    IBF_CELL_LABEL,
    IBF_CELL_AMOUNT,
} IbfCellUse;

/* "#N/A", "#REF!", "#NV", "#¡VALOR!", "Err:502" and the like. */
bool ibf_cell_is_error(const char *text);

/* Is it a value, and not an error, a placeholder, a date or a rounded number? text is UTF-8,
 * without blanks around it. */
bool ibf_cell_is_sound(const char *text, IbfCellUse use);

/* The same, and adds a problem if it is not. `what` names the cell, as in "port". */
bool ibf_cell_check(IbfProblems *problems, uint32_t line, const char *what, const char *text,
                    IbfCellUse use);
