/* What the rewritten actions call: a tree of 12-byte nodes in a bump arena. */
#pragma once
#include <setjmp.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define YYMAXDEPTH 100000

typedef uint32_t NodeId; /* Zero means "none". */

typedef struct {
    uint16_t kind; /* A token's number, or one more than a rule's. */
    uint16_t size; /* One more than a token's length; zero for a rule. */
    uint32_t data; /* A token's offset, or a rule's first child. */
    NodeId next;
} TreeNode;

static TreeNode *tree_nodes;
static NodeId tree_size, tree_capacity;
static int tree_is_merged;

static int yylex(NodeId *value);
static void peer_error(const char *message, int has_lookahead);
#define yyerror(message) peer_error(message, yychar >= 0)
/* GLR's `yychar` goes through a local of this name, which one caller of `yyerror` lacks. */
static struct {
    int yyrawchar;
} yystackp[1];

static inline NodeId tree_add(int kind, int size, uint32_t data) {
#ifndef TIMED
    /* Bison's parser can reduce for ever where it has resolved a conflict into a cycle. */
    if (tree_size == tree_capacity) peer_error("memory exhausted", 0);
#endif
    TreeNode node = {(uint16_t)kind, (uint16_t)size, data, 0};
    tree_nodes[tree_size] = node;
    return tree_size++;
}

static inline NodeId tree_rule(int rule, NodeId first) { return tree_add(rule, 0, first); }

static inline void tree_link(NodeId left, NodeId right) { tree_nodes[left].next = right; }

static inline NodeId merge(NodeId first, NodeId second) {
    tree_is_merged = 1;
    return first;
}
