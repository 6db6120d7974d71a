#include "cli/help.h"

#include <string.h>

void cli_print_overview(FILE *stream)
{
    fputs("usage: ibfab COMMAND [ARGUMENT...]\n\n"
          "Simulates an InfiniBand fabric and analyses its routing, offline.\n\n",
          stream);
    const IbfCommand *command;
    for (unsigned i = 0; (command = ibf_command_at(i)); i++)
        fprintf(stream, "  %-11s %s\n", command->name, command->summary);
    fprintf(stream, "  %-11s %s\n", "shell", "run a Tcl script, or a prompt");
    fputs("\n`ibfab COMMAND --help` gives the options and an example.\n"
          "Exit status: 0 fine; 1 the fabric or a regression has a fault; 2 bad usage or input.\n",
          stream);
}

static void print_option(const IbfOption *option)
{
    g_autoptr(GString) form = g_string_new(NULL);
    if (option->letter)
        g_string_append_printf(form, "-%c, ", option->letter);
    if (!option->positional)
        g_string_append_printf(form, "--%s ", option->name);
    g_string_append(form, option->value_name ? option->value_name : "");
    printf("  %-22s %s\n", form->str, option->help);
}

void cli_print_help(const IbfCommand *command)
{
    const IbfOption *option;
    printf("usage: ibfab %s", command->name);
    for (unsigned i = 0; (option = ibf_command_option_at(command, i)); i++) {
        if (option->positional)
            printf(option->required ? " %s%s" : " [%s%s]", option->value_name,
                   option->repeated ? "..." : "");
        else if (option->required)
            printf(" --%s %s", option->name, option->value_name);
    }
    printf(" [OPTION...]\n\n%s\n\n", command->description);
    for (unsigned i = 0; (option = ibf_command_option_at(command, i)); i++)
        print_option(option);
    if (ibf_command_find_option(command, "engine", NULL)) {
        puts("\nEngines:");
        const IbfEngine *engine;
        for (unsigned i = 0; (engine = ibf_engine_at(i)); i++)
            printf("  %-22s %s\n", ibf_engine_name(engine), ibf_engine_summary(engine));
        printf("  %-22s %s\n", "KIND:FILE", "your own, where KIND is tcl, plugin or exec");
    }
    printf("\nExample:\n  ibfab %s %s\n", command->name, command->example);
}
