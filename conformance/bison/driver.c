/* The end of every generated parser. Usage: peer trees|tokens|verdicts|time CORPUS.
   Each text of the corpus ends with the two zero bytes that Flex needs to scan it in place.
   `time` prints the best pass's seconds and nodes, and the other modes print a line a text. */
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static jmp_buf peer_exit;
static const char *peer_text, *peer_verdict;
static long peer_error_offset;

__attribute__((noreturn)) static void peer_stop(const char *verdict, long offset) {
    peer_verdict = verdict;
    peer_error_offset = offset;
    longjmp(peer_exit, 1);
}

#ifdef SCANNER
/* Umbel stops where a scanner would echo text, or complain and go on. */
#define ECHO peer_stop("rejected", -1)
#define YY_FATAL_ERROR(message) ECHO
#define YY_DECL static inline int peer_scan(void)
#undef yyerror
#define yyerror(...) ECHO
#include "scanner.c"

static void peer_open(char *text, size_t length) {
    yy_delete_buffer(YY_CURRENT_BUFFER);
    yy_scan_buffer(text, length + 2);
    BEGIN(INITIAL);
}
#else
/* Without a scanner, a text is the numbers of its tokens, each followed by a space. */
static char *yytext, *peer_cursor;
static int yyleng;

static int peer_scan(void) {
    yytext = peer_cursor;
    if (!*yytext) return 0;
    int kind = strtol(yytext, &peer_cursor, 10);
    yyleng = peer_cursor++ - yytext;
    return kind;
}

static void peer_open(char *text, size_t length) { peer_cursor = text; }
#endif

static inline int yylex(NodeId *value) {
    int kind = peer_scan();
    *value = tree_add(kind, yyleng + 1, yytext - peer_text);
    return kind;
}

/* Leaves at the first error, as Umbel does, so `error` rules never recover. */
static void peer_error(const char *message, int has_lookahead) {
    if (strstr(message, "exhausted")) peer_stop("undecided", -1);
    /* In a state where %nonassoc leaves no action, Bison fails before it reads the bad token. */
    peer_stop("rejected", has_lookahead && *yytext ? yytext - peer_text : -1);
}

static void peer_print(NodeId id) {
    TreeNode node = tree_nodes[id];
    if (node.size) {
        printf(" %d:%u:%u", node.kind, node.data, node.data + node.size - 1);
        return;
    }
    for (NodeId child = node.data; child; child = tree_nodes[child].next) peer_print(child);
    printf(" %d", node.kind - 1);
}

static void peer_start(char *text, size_t length) {
    peer_text = text;
    tree_size = 1;
    tree_is_merged = 0;
    peer_open(text, length);
}

static void peer_report(const char *mode, char *text, size_t length) {
    peer_start(text, length);
    if (setjmp(peer_exit)) {
        printf("%s %ld", peer_verdict, peer_error_offset);
    } else if (!strcmp(mode, "tokens")) {
        for (int kind; (kind = peer_scan()) > 0;) printf("%d ", kind);
    } else {
        yyparse();
        printf(tree_is_merged ? "ambiguous -1" : "accepted -1");
        /* The root is the last reduction; only the end of input can be read after it. */
        NodeId root = tree_size - 1;
        while (tree_nodes[root].size) root--;
        if (!strcmp(mode, "trees") && !tree_is_merged) peer_print(root);
    }
}

/* Bison's GLR parser can take exponential time, so each text gets a process and a time limit. */
static void peer_report_apart(const char *mode, char *text, size_t length) {
    fflush(stdout);
    if (fork() == 0) {
        struct itimerval limit = {{0, 0}, {0, 50000}};
        setitimer(ITIMER_VIRTUAL, &limit, NULL);
        peer_report(mode, text, length);
        exit(0);
    }
    int status;
    wait(&status);
    if (status) printf(" undecided");
}

static double peer_now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec + time.tv_nsec * 1e-9;
}

int main(int argc, char **argv) {
    FILE *file = argc == 3 ? fopen(argv[2], "rb") : NULL;
    if (!file) return 2;
    fseek(file, 0, SEEK_END);
    size_t size = ftell(file), n_texts = 0;
    rewind(file);
    char *corpus = (char *)malloc(size);
    if (fread(corpus, 1, size, file) != size) return 2;
    fclose(file);
    /* Finding the texts is not timed, on either side. */
    size_t *starts = (size_t *)calloc(size / 2 + 1, sizeof(size_t)), longest = 0;
    for (; starts[n_texts] < size; n_texts++) {
        size_t length = strlen(corpus + starts[n_texts]);
        starts[n_texts + 1] = starts[n_texts] + length + 2;
        if (length > longest) longest = length;
    }
    tree_capacity = 16 * longest + 100000;
    tree_nodes = (TreeNode *)malloc(tree_capacity * sizeof(TreeNode));

    if (strcmp(argv[1], "time")) {
        for (size_t i = 0; i < n_texts; i++) {
            (strcmp(argv[1], "trees") ? peer_report : peer_report_apart)(
                argv[1], corpus + starts[i], starts[i + 1] - starts[i] - 2);
            putchar('\n');
        }
        return 0;
    }
    if (setjmp(peer_exit)) return 1;
    double best = 1e9;
    size_t n_nodes = 0;
    for (int pass = 0; pass < 7; pass++) {
        double start = peer_now();
        n_nodes = 0;
        for (size_t i = 0; i < n_texts; i++) {
            peer_start(corpus + starts[i], starts[i + 1] - starts[i] - 2);
            yyparse();
            n_nodes += tree_size - 2; /* Neither "none" nor the end of input is in the tree. */
        }
        double seconds = peer_now() - start;
        if (seconds < best) best = seconds;
    }
    printf("%f %zu\n", best, n_nodes);
}
