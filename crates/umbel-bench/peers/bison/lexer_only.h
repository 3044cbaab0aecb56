/* What main.c needs beside a lexer that has no parser. */
#include "tree.h"

static int yyparse(void) { return 0; }

/* Goes on from R"delimiter( to the same delimiter between ) and ". */
#define FINISH_RAW_STRING                                                            \
    do {                                                                             \
        char closing[64];                                                            \
        const char *delimiter = strchr(yytext, '"') + 1;                             \
        int len = sprintf(closing, ")%.*s\"", (int)strlen(delimiter) - 1, delimiter); \
        int n_matched = 0, byte;                                                     \
        while (n_matched < len && (byte = input()) > 0)                              \
            n_matched = byte == closing[n_matched] ? n_matched + 1 : byte == ')';    \
    } while (0)
