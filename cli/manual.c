#include "cli/manual.h"

#include "cli/help.h"

/* A paragraph of roff, in which nothing is a request or an escape. */
static void print_text(const char *text)
{
    fputs("\\&", stdout);
    for (; *text; text++) {
        if (*text == '\n')
            fputs("\n\\&", stdout);
        else if (*text == '-')
            fputs("\\-", stdout);
        else if (*text == '\\')
            fputs("\\e", stdout);
        else if (*text == '\'')
            fputs("\\(aq", stdout);
        else
            putchar(*text);
    }
    putchar('\n');
}

static void print_item(const char *term, const char *text)
{
    fputs(".TP\n.B ", stdout);
    print_text(term);
    print_text(text);
}

static void print_command(const IbfCommand *command)
{
    g_autofree char *usage = cli_usage(command);
    fputs(".SS ", stdout);
    print_text(usage);
    print_text(command->description);
    const IbfOption *option;
    for (unsigned i = 0; (option = ibf_command_option_at(command, i)); i++) {
        g_autofree char *form = cli_option_form(option);
        print_item(form, option->help);
    }
    g_autofree char *example = g_strconcat("ibfab ", command->name, " ", command->example, NULL);
    puts(".PP\nExample:\n.RS\n.EX");
    print_text(example);
    puts(".EE\n.RE");
}

void cli_print_manual(void)
{
    puts(".TH IBFAB 1 \"\" \"ibfab " IBF_VERSION "\"\n.nh\n.ad l\n.SH NAME\n"
         "ibfab \\- simulate an InfiniBand fabric and analyse its routing, offline\n"
         ".SH SYNOPSIS\n.B ibfab\n.I COMMAND\n.RI [ ARGUMENT ...]\n.SH DESCRIPTION");
    print_text("FABRIC is a cabling plan or a dump in any format, recognised by content, or a\n"
               "generator such as fattree:radix=64,hosts=2048. A file may be compressed, and - is\n"
               "standard input. The examples use the clusters folder of the documentation.");
    puts(".SH COMMANDS");
    const IbfCommand *command;
    for (unsigned i = 0; (command = ibf_command_at(i)); i++)
        print_command(command);
    puts(".SS ibfab shell [SCRIPT [ARGUMENT...]]\nRuns a Tcl script, or a prompt.\n.SH ENGINES");
    const IbfEngine *engine;
    for (unsigned i = 0; (engine = ibf_engine_at(i)); i++)
        print_item(ibf_engine_name(engine), ibf_engine_summary(engine));
    puts(".SH EXIT STATUS");
    print_item("0", "All is well.");
    print_item("1", "The fabric or a regression has a fault.");
    print_item("2", "Bad usage, or input that cannot be read.");
    puts(".SH ENVIRONMENT");
    print_item("IBDM_IBNL_PATH", "Folders of .ibnl system types.");
    print_item("NO_COLOR", "If it is set, a terminal gets no colour.");
    puts(".SH SEE ALSO\n.BR opensm (8),\n.BR ibnetdiscover (8),\n.BR ibdmchk (1),\n"
         "and the manual in share/doc/ibfab.");
}

void cli_print_completion(void)
{
    puts("_ibfab() {\n    local word=${COMP_WORDS[COMP_CWORD]} choices=\n"
         "    if ((COMP_CWORD == 1)); then");
    fputs("        choices='help shell", stdout);
    const IbfCommand *command;
    for (unsigned i = 0; (command = ibf_command_at(i)); i++)
        printf(" %s", command->name);
    fputs("'\n    elif [[ ${COMP_WORDS[COMP_CWORD - 1]} == --engine ]]; then\n        choices='",
          stdout);
    const IbfEngine *engine;
    for (unsigned i = 0; (engine = ibf_engine_at(i)); i++)
        printf("%s%s", i ? " " : "", ibf_engine_name(engine));
    puts("'\n    elif [[ $word == -* ]]; then\n        case ${COMP_WORDS[1]} in");
    for (unsigned i = 0; (command = ibf_command_at(i)); i++) {
        printf("        %s) choices='--help", command->name);
        const IbfOption *option;
        for (unsigned o = 0; (option = ibf_command_option_at(command, o)); o++)
            if (!option->positional)
                printf(" --%s", option->name);
        puts("' ;;");
    }
    puts("        esac\n    fi\n    COMPREPLY=($(compgen -W \"$choices\" -- \"$word\"))\n}\n"
         "complete -o default -F _ibfab ibfab");
}
