/* Usage: peer CORPUS lex|tree|visit. Prints the best time of a pass, and what it counted. */
#include <string.h>
#include <time.h>

static uint64_t n_visited, kind_sum;

static void visit(uint32_t index) {
    for (; index; index = nodes[index].next) {
        n_visited++;
        kind_sum += nodes[index].kind;
        if (nodes[index].len == 0) visit(nodes[index].data);
    }
}

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec + time.tv_nsec * 1e-9;
}

int main(int argc, char **argv) {
    FILE *file = argc == 3 ? fopen(argv[1], "rb") : NULL;
    if (!file) return 2;
    fseek(file, 0, SEEK_END);
    size_t size = ftell(file);
    rewind(file);
    char *corpus = malloc(size);
    if (fread(corpus, 1, size, file) != size) return 2;
    nodes = malloc((8 * size + 16) * sizeof(Node));
    builds_tree = strcmp(argv[2], "lex") != 0;
    int visits = strcmp(argv[2], "visit") == 0;

    double best = 1e9;
    uint64_t count = 0;
    for (int pass = 0; pass < 10; pass++) {
        double start = now();
        count = n_visited = 0;
        /* Each text ends with the two zero bytes that flex needs to scan it in place. */
        for (char *text = corpus; text < corpus + size;) {
            size_t len = strlen(text);
            YY_BUFFER_STATE buffer = yy_scan_buffer(text, len + 2);
            text_start = text;
            n_nodes = 1;
            if (builds_tree) {
                yyparse();
                count += n_nodes - 1;
            } else {
                while (yylex()) count++;
            }
            if (visits) visit(root);
            yy_delete_buffer(buffer);
            text += len + 2;
        }
        double time = now() - start;
        if (time < best) best = time;
    }
    printf("%f %lu %lu\n", best, visits ? n_visited : count, kind_sum);
}
