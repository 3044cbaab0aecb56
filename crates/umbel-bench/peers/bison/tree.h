/* A tree of 12-byte nodes in a bump arena. Index zero means "none". */
#pragma once
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    uint16_t kind;
    uint16_t len;  /* Of a token; zero for a rule. */
    uint32_t data; /* A token's offset, or a rule's first child. */
    uint32_t next;
} Node;

typedef struct {
    uint32_t first, last;
} List;

static Node *nodes;
static uint32_t n_nodes, root;
static const char *text_start;
static int builds_tree;

static inline List add(Node node) {
    nodes[n_nodes] = node;
    n_nodes++;
    return (List){n_nodes - 1, n_nodes - 1};
}

static inline List leaf(int kind, const char *text, int len) {
    return add((Node){kind, len, text - text_start, 0});
}

static inline List node(int kind, List children) { return add((Node){kind, 0, children.first, 0}); }

static inline List J2(List left, List right) {
    nodes[left.last].next = right.first;
    return (List){left.first, right.last};
}

static inline List append(List left, List right) { return left.first ? J2(left, right) : right; }

#define J3(a, b, c) J2(J2(a, b), c)
#define J4(a, b, c, d) J2(J3(a, b, c), d)
