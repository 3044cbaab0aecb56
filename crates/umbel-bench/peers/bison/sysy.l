/* The tokens of SysY.g4. Each one becomes a leaf of the tree, unless only lexing is timed. */
%option noyywrap nounput noinput never-interactive 8bit
%{
#define LEAF(kind) do { if (builds_tree) yylval = leaf(kind, yytext, yyleng); return kind; } while (0)
%}
HEX [0-9a-fA-F]
EXP [eE][+-]?[0-9]+
%%
[ \t\r\n]+                      ;
"//"[^\r\n]*                    ;
"/*"([^*]|"*"+[^*/])*"*"+"/"    ;
"int"       LEAF(INT);
"float"     LEAF(FLOAT);
"void"      LEAF(VOID);
"if"        LEAF(IF);
"else"      LEAF(ELSE);
"while"     LEAF(WHILE);
"return"    LEAF(RETURN);
"const"     LEAF(CONST);
"break"     LEAF(BREAK);
"continue"  LEAF(CONTINUE);
"<="        LEAF(LE);
">="        LEAF(GE);
"=="        LEAF(EQ);
"!="        LEAF(NE);
"&&"        LEAF(AND);
"||"        LEAF(OR);
[a-zA-Z_][a-zA-Z_0-9]*                                  LEAF(IDENT);
[1-9][0-9]*|0[0-7]*|0[xX]{HEX}+                         LEAF(INT_CONST);
([0-9]*"."[0-9]+|[0-9]+"."){EXP}?|[0-9]+{EXP}           LEAF(FLOAT_CONST);
0[xX]({HEX}*"."{HEX}+|{HEX}+"."?)[pP][+-]?[0-9]+        LEAF(FLOAT_CONST);
.           LEAF(yytext[0]);
%%
