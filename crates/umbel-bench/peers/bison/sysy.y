/* SysY as LALR(1), building the same tree as SysY.g4. A value is a list of sibling nodes. */
%code requires {
#include "tree.h"
}
%code {
static int yylex(void);
static void yyerror(const char *message) { fprintf(stderr, "%s\n", message); exit(1); }
#define YYMAXDEPTH 10000000
}
%define api.value.type {List}
%token INT FLOAT VOID IF WHILE RETURN CONST BREAK CONTINUE LE GE EQ NE AND OR IDENT INT_CONST FLOAT_CONST
%precedence ')'
%precedence ELSE
%%
compUnit : items { root = node(1, append($1, leaf(0, text_start, 0))).first; } ;
items : %empty { $$ = (List){0, 0}; } | items decl { $$ = append($1, $2); } | items funcDef { $$ = append($1, $2); } ;
decl : constDecl { $$ = node(2, $1); } | varDecl { $$ = node(2, $1); } ;
constDecl : CONST type constDefs ';' { $$ = node(3, J4($1, $2, $3, $4)); } ;
/* One rule serves as bType and funcType, which removes the grammar's only lasting conflict. */
type : INT { $$ = node(4, $1); } | FLOAT { $$ = node(4, $1); } ;
constDefs : constDef | constDefs ',' constDef { $$ = J3($1, $2, $3); } ;
constDef : sized '=' constInitVal { $$ = node(5, J3($1, $2, $3)); } ;
sized : IDENT | sized '[' constExp ']' { $$ = J4($1, $2, $3, $4); } ;
constInitVal : constExp { $$ = node(6, $1); }
    | '{' '}' { $$ = node(6, J2($1, $2)); }
    | '{' constInitVals '}' { $$ = node(6, J3($1, $2, $3)); } ;
constInitVals : constInitVal | constInitVals ',' constInitVal { $$ = J3($1, $2, $3); } ;
varDecl : type varDefs ';' { $$ = node(7, J3($1, $2, $3)); } ;
varDefs : varDef | varDefs ',' varDef { $$ = J3($1, $2, $3); } ;
varDef : sized { $$ = node(8, $1); } | sized '=' initVal { $$ = node(8, J3($1, $2, $3)); } ;
initVal : exp { $$ = node(9, $1); }
    | '{' '}' { $$ = node(9, J2($1, $2)); }
    | '{' initVals '}' { $$ = node(9, J3($1, $2, $3)); } ;
initVals : initVal | initVals ',' initVal { $$ = J3($1, $2, $3); } ;
funcDef : type IDENT params block { $$ = node(10, J4($1, $2, $3, $4)); }
    | VOID IDENT params block { $$ = node(10, J4(node(11, $1), $2, $3, $4)); } ;
params : '(' ')' { $$ = J2($1, $2); } | '(' paramList ')' { $$ = J3($1, node(12, $2), $3); } ;
paramList : param | paramList ',' param { $$ = J3($1, $2, $3); } ;
param : type IDENT { $$ = node(13, J2($1, $2)); } | type IDENT dimensions { $$ = node(13, J3($1, $2, $3)); } ;
dimensions : '[' ']' { $$ = J2($1, $2); } | dimensions '[' exp ']' { $$ = J4($1, $2, $3, $4); } ;
block : opened '}' { $$ = node(14, J2($1, $2)); } ;
opened : '{' | opened decl { $$ = J2($1, node(15, $2)); } | opened stmt { $$ = J2($1, node(15, $2)); } ;
stmt : lVal '=' exp ';' { $$ = node(16, J4($1, $2, $3, $4)); }
    | ';' { $$ = node(16, $1); }
    | exp ';' { $$ = node(16, J2($1, $2)); }
    | block { $$ = node(16, $1); }
    | IF '(' cond ')' stmt { $$ = node(16, J2(J4($1, $2, $3, $4), $5)); }
    | IF '(' cond ')' stmt ELSE stmt { $$ = node(16, J4(J4($1, $2, $3, $4), $5, $6, $7)); }
    | WHILE '(' cond ')' stmt { $$ = node(16, J2(J4($1, $2, $3, $4), $5)); }
    | BREAK ';' { $$ = node(16, J2($1, $2)); }
    | CONTINUE ';' { $$ = node(16, J2($1, $2)); }
    | RETURN ';' { $$ = node(16, J2($1, $2)); }
    | RETURN exp ';' { $$ = node(16, J3($1, $2, $3)); } ;
exp : addExp { $$ = node(17, $1); } ;
cond : lOrExp { $$ = node(18, $1); } ;
lVal : indexed { $$ = node(19, $1); } ;
indexed : IDENT | indexed '[' exp ']' { $$ = J4($1, $2, $3, $4); } ;
primaryExp : '(' exp ')' { $$ = node(20, J3($1, $2, $3)); }
    | lVal { $$ = node(20, $1); }
    | INT_CONST { $$ = node(20, node(21, $1)); }
    | FLOAT_CONST { $$ = node(20, node(21, $1)); } ;
unaryExp : primaryExp { $$ = node(22, $1); }
    | IDENT '(' ')' { $$ = node(22, J3($1, $2, $3)); }
    | IDENT '(' args ')' { $$ = node(22, J4($1, $2, node(24, $3), $4)); }
    | unaryOp unaryExp { $$ = node(22, J2($1, $2)); } ;
unaryOp : '+' { $$ = node(23, $1); } | '-' { $$ = node(23, $1); } | '!' { $$ = node(23, $1); } ;
args : exp | args ',' exp { $$ = J3($1, $2, $3); } ;
mulExp : unaryExp { $$ = node(25, $1); }
    | mulExp '*' unaryExp { $$ = node(25, J3($1, $2, $3)); }
    | mulExp '/' unaryExp { $$ = node(25, J3($1, $2, $3)); }
    | mulExp '%' unaryExp { $$ = node(25, J3($1, $2, $3)); } ;
addExp : mulExp { $$ = node(26, $1); }
    | addExp '+' mulExp { $$ = node(26, J3($1, $2, $3)); }
    | addExp '-' mulExp { $$ = node(26, J3($1, $2, $3)); } ;
relExp : addExp { $$ = node(27, $1); }
    | relExp '<' addExp { $$ = node(27, J3($1, $2, $3)); }
    | relExp '>' addExp { $$ = node(27, J3($1, $2, $3)); }
    | relExp LE addExp { $$ = node(27, J3($1, $2, $3)); }
    | relExp GE addExp { $$ = node(27, J3($1, $2, $3)); } ;
eqExp : relExp { $$ = node(28, $1); }
    | eqExp EQ relExp { $$ = node(28, J3($1, $2, $3)); }
    | eqExp NE relExp { $$ = node(28, J3($1, $2, $3)); } ;
lAndExp : eqExp { $$ = node(29, $1); } | lAndExp AND eqExp { $$ = node(29, J3($1, $2, $3)); } ;
lOrExp : lAndExp { $$ = node(30, $1); } | lOrExp OR lAndExp { $$ = node(30, J3($1, $2, $3)); } ;
constExp : addExp { $$ = node(31, $1); } ;
%%
/* One translation unit, so that the compiler can inline across the lexer and the parser. */
#define YY_DECL static int yylex(void)
#include "lexer.c"
#include "main.c"
