// The type grammar of MLIR as it was in June 2018.
grammar Mlir2018;

file             : externalFunction* EOF ;
externalFunction : 'extfunc' name=SYMBOL inputs ('->' outputs)? ;

inputs  : '(' ((type | functionType) (',' (type | functionType))*)? ')' ;
outputs : '(' ((type | functionType) (',' (type | functionType))*)? ')' | type ;

functionType  : inputs '->' outputs ;
type          : primitiveType | vectorType | tensorType | memrefType ;
primitiveType : 'f16' | 'bf16' | 'f32' | 'f64' | 'i1' | 'i8' | 'i16' | 'i32' | 'i64' | 'int' ;
vectorType    : 'vector' '<' ((SIZE | LARGE_SIZE) 'x')+ primitiveType '>' ;
tensorType    : 'tensor' '<' ('??' | ((SIZE | '?') 'x')*) (primitiveType | vectorType) '>' ;
memrefType    : 'memref' '<' ((SIZE | '?') 'x')* (primitiveType | vectorType) '>' ;

SYMBOL : '@' [a-zA-Z] [a-zA-Z0-9_]* ;

// An `x` is only ever the end of a size, so it starts no word.
WORD : [a-wyzA-Z] [a-zA-Z0-9_]* ;

// Below 2^31.
SIZE
    : '0'* (UpToNineDigits | '1' NineDigits | '2' AfterTwo)
    | '0x' '0'* [0-7]? H H? H? H? H? H? H?
    ;

// Below 2^32. Whatever is also a SIZE has been taken by that rule.
LARGE_SIZE
    : '0'* ([23] NineDigits | '4' AfterFour)
    | '0x' '0'* H H H H H H H H
    ;

HUGE_SIZE  : D+ | '0x' H+ ;
HEX_PREFIX : '0x' ;

// Nine digits up to 147483647.
fragment AfterTwo
    : '0' D D D D D D D D | '1' [0-3] D D D D D D D | '14' [0-6] D D D D D D | '147' [0-3] D D D D D
    | '1474' [0-7] D D D D | '14748' [0-2] D D D | '147483' [0-5] D D | '1474836' [0-3] D | '14748364' [0-7]
    ;

// Nine digits up to 294967295.
fragment AfterFour
    : [01] D D D D D D D D | '2' [0-8] D D D D D D D | '29' [0-3] D D D D D D | '294' [0-8] D D D D D
    | '2949' [0-5] D D D D | '29496' [0-6] D D D | '294967' [01] D D | '2949672' [0-8] D | '29496729' [0-5]
    ;

fragment NineDigits     : D D D D D D D D D ;
fragment UpToNineDigits : D D? D? D? D? D? D? D? D? ;
fragment D              : [0-9] ;
fragment H              : [0-9a-fA-F] ;

COMMENT    : ';' ~[\r\n]* -> skip ;
WHITESPACE : [ \t\r\n\u0000]+ -> skip ;
