// The tokens of CUDA C++, before preprocessing.
lexer grammar CudaLexer;

// Kinds that only the hooks make. The parser sees them, and `umbel lex` does not.
tokens {
    JOINED_GREATER,   // A `>` that is the start of `>>`, `>>>` or `>::`
    LAST_GREATER,     // The `>` that ends `>>` or `>>>`, and so cannot compare
    SPACED_LESS,      // A `<` after white space
    MACRO_CALL,       // A MACRO_NAME before `(`
    STRAY_DIRECTIVE   // A `#` after other text on its line
}

// CUDA's qualifiers

GLOBAL : '__global__' ;  DEVICE : '__device__' ;  HOST : '__host__' ;  SHARED : '__shared__' ;
CONSTANT : '__constant__' ;  RESTRICT : '__restrict__' ;  MANAGED : '__managed__' ;
NOINLINE : '__noinline__' ;  FORCEINLINE : '__forceinline__' ;

// CUDA's built-in variables, functions and types. To the parser they are names like any other.

THREADIDX : 'threadIdx' ;  BLOCKIDX : 'blockIdx' ;  GRIDDIM : 'gridDim' ;  BLOCKDIM : 'blockDim' ;
WARPSIZE : 'warpSize' ;  SYNCTHREADS : '__syncthreads' ;  SYNCWARP : '__syncwarp' ;
ATOMICADD : 'atomicAdd' ;  ATOMICSUB : 'atomicSub' ;  ATOMICMAX : 'atomicMax' ;
ATOMICMIN : 'atomicMin' ;  ATOMICEXCH : 'atomicExch' ;  ATOMICCAS : 'atomicCAS' ;
TEXTURE : 'texture' ;  SURFACE : 'surface' ;  CUDAARRAY : 'cudaArray' ;  CUDAARRAYT : 'cudaArray_t' ;
SIZE_T : 'size_t' ;  NULL : 'NULL' ;
FLOAT2 : 'float2' ;  FLOAT3 : 'float3' ;  FLOAT4 : 'float4' ;
DOUBLE2 : 'double2' ;  DOUBLE3 : 'double3' ;  DOUBLE4 : 'double4' ;
INT2 : 'int2' ;  INT3 : 'int3' ;  INT4 : 'int4' ;
UINT2 : 'uint2' ;  UINT3 : 'uint3' ;  UINT4 : 'uint4' ;
CHAR2 : 'char2' ;  CHAR3 : 'char3' ;  CHAR4 : 'char4' ;
UCHAR2 : 'uchar2' ;  UCHAR3 : 'uchar3' ;  UCHAR4 : 'uchar4' ;
SHORT2 : 'short2' ;  SHORT3 : 'short3' ;  SHORT4 : 'short4' ;
USHORT2 : 'ushort2' ;  USHORT3 : 'ushort3' ;  USHORT4 : 'ushort4' ;
LONG2 : 'long2' ;  LONG3 : 'long3' ;  LONG4 : 'long4' ;
ULONG2 : 'ulong2' ;  ULONG3 : 'ulong3' ;  ULONG4 : 'ulong4' ;
LONGLONG2 : 'longlong2' ;  LONGLONG3 : 'longlong3' ;  LONGLONG4 : 'longlong4' ;
ULONGLONG2 : 'ulonglong2' ;  ULONGLONG3 : 'ulonglong3' ;  ULONGLONG4 : 'ulonglong4' ;

// Keywords with token names of their own

TYPEDEF : 'typedef' ;  STRUCT : 'struct' ;  UNION : 'union' ;  ENUM : 'enum' ;  CLASS : 'class' ;
NAMESPACE : 'namespace' ;  TEMPLATE : 'template' ;  TYPENAME : 'typename' ;  EXTERN : 'extern' ;
STATIC : 'static' ;  INLINE : 'inline' ;  CONST : 'const' ;  VOLATILE : 'volatile' ;
MUTABLE : 'mutable' ;  VIRTUAL : 'virtual' ;  PUBLIC : 'public' ;  PRIVATE : 'private' ;
PROTECTED : 'protected' ;  IF : 'if' ;  ELSE : 'else' ;  FOR : 'for' ;  WHILE : 'while' ;
DO : 'do' ;  SWITCH : 'switch' ;  CASE : 'case' ;  DEFAULT : 'default' ;  BREAK : 'break' ;
CONTINUE : 'continue' ;  RETURN : 'return' ;  GOTO : 'goto' ;  VOID : 'void' ;  BOOL : 'bool' ;
CHAR : 'char' ;  SHORT : 'short' ;  INT : 'int' ;  LONG : 'long' ;  FLOAT : 'float' ;
DOUBLE : 'double' ;  SIGNED : 'signed' ;  UNSIGNED : 'unsigned' ;  TRUE : 'true' ;
FALSE : 'false' ;  NULLPTR : 'nullptr' ;

// Keywords that are shown as IDENTIFIER

ALIGNAS : 'alignas' ;  AUTO : 'auto' ;  CATCH : 'catch' ;  CO_AWAIT : 'co_await' ;
CO_RETURN : 'co_return' ;  CO_YIELD : 'co_yield' ;  CONCEPT : 'concept' ;  CONSTEVAL : 'consteval' ;
CONSTEXPR : 'constexpr' ;  CONSTINIT : 'constinit' ;  DECLTYPE : 'decltype' ;  DELETE : 'delete' ;
EXPLICIT : 'explicit' ;  EXPORT : 'export' ;  FINAL : 'final' ;  FRIEND : 'friend' ;
IMPORT : 'import' ;  MODULE : 'module' ;  NEW : 'new' ;  NOEXCEPT : 'noexcept' ;
OPERATOR : 'operator' ;  OVERRIDE : 'override' ;  REGISTER : 'register' ;  REQUIRES : 'requires' ;
SIZEOF : 'sizeof' ;  STATIC_ASSERT : 'static_assert' ;  THREAD_LOCAL : 'thread_local' ;
THROW : 'throw' ;  TRY : 'try' ;  TYPEID : 'typeid' ;  USING : 'using' ;
AND : 'and' ;  OR : 'or' ;  NOT : 'not' ;  XOR : 'xor' ;  BITAND : 'bitand' ;  BITOR : 'bitor' ;
COMPL : 'compl' ;  NOT_EQ : 'not_eq' ;  THIS : 'this' ;
ASSIGN_WORD   : 'and_eq' | 'or_eq' | 'xor_eq' ;
CAST          : ('static' | 'dynamic' | 'const' | 'reinterpret') '_cast' ;
ALIGNOF       : 'alignof' | '_Alignof' | '__alignof' '__'? ;
ASM           : 'asm' | '__asm' '__'? ;
TYPEOF        : 'typeof' | '__typeof' '__'? ;
LAUNCH_BOUNDS : '__launch_bounds__' ;
ALIGN         : '__align__' ;
ATTRIBUTE     : '__attribute' '__'? | '__declspec' | '_Alignas' | '_Pragma' | '__pragma'
              | '__cluster_dims__' | '__maxnreg__'
              ;
OTHER_TYPE    : 'wchar_t' | 'char' ('8' | '16' | '32') '_t' | '_Bool' | '_Complex'
              | '__int' ('8' | '16' | '32' | '64' | '128') | '__signed' '__'?
              ;
OTHER_QUALIFIER : '__restrict' | '__volatile' '__'? | '__const' '__'? | '__grid_constant__' ;
OTHER_SPECIFIER : '__inline' '__'? | '__forceinline' | '__thread' | '_Thread_local' | '_Noreturn' ;

// Names

// A name that has the shape of a macro's, or that the standards reserve for macros and built-ins.
MACRO_NAME : '_'* [A-Z] [A-Z0-9_]+
           | '_'* [A-Z] [A-Z0-9]+ '_' Word*
           | '__' Word+ '__'
           | '__' ('builtin' | 'is' | 'has') '_' Word+
           | '__' ('cdecl' | 'stdcall' | 'fastcall' | 'vectorcall')
           | ('PRI' | 'SCN') [diouxX] Word+
           | '_' [A-Z] Word+ '_'
           | 'va_arg' | 'offsetof' | 'restrict' | '_Static_assert'
           ;
IDENTIFIER : NameStart NamePart* ;

fragment Word      : [a-zA-Z0-9_] ;
fragment NameStart : [a-zA-Z_$\p{XID_Start}] | Universal ;
fragment NamePart  : [a-zA-Z0-9_$\p{XID_Continue}] | Universal ;
fragment Universal : '\\u' Hex Hex Hex Hex | '\\U' Hex Hex Hex Hex Hex Hex Hex Hex ;
fragment Hex       : [0-9a-fA-F] ;

// Literals

// A preprocessing number, so `16x8` and `1'000.5e-3_km` are one token each.
NUMBER     : '.'? [0-9] (Word | '.' | [eEpP] [+-] | '\'' Word)* ;
CHAR_LIT   : Encoding? '\'' (~['\\\n] | Escape)+ '\'' Suffix? ;
STRING     : Encoding? '"' (~["\\\n] | Escape)* '"' Suffix? ;
// The hooks take it on to its closing delimiter.
RAW_STRING : Encoding? 'R"' Delimiter? '(' ;

fragment Encoding  : 'u8' | [uUL] ;
fragment Escape    : '\\' . | '\\\r\n' ;
fragment Delimiter : [!-'*-[\]-~]+ ;
// A capital starts a macro, as in "%"PRIu64.
fragment Suffix    : [a-z_] Word* ;

// Punctuation

KERNEL_LAUNCH_START : '<<<' ;  KERNEL_LAUNCH_END : '>>>' ;  SCOPE : '::' ;  ELLIPSIS : '...' ;
ARROW_STAR : '->*' ;  DOT_STAR : '.*' ;  SPACESHIP : '<=>' ;  SHIFT_LEFT_EQUALS : '<<=' ;
SHIFT_RIGHT_EQUALS : '>>=' ;  SHIFT_LEFT : '<<' ;  SHIFT_RIGHT : '>>' ;  PLUS_EQUALS : '+=' ;
MINUS_EQUALS : '-=' ;  MULTIPLY_EQUALS : '*=' ;  DIVIDE_EQUALS : '/=' ;  MODULO_EQUALS : '%=' ;
AND_EQUALS : '&=' ;  OR_EQUALS : '|=' ;  XOR_EQUALS : '^=' ;  LOGICAL_AND : '&&' ;
LOGICAL_OR : '||' ;  EQUAL : '==' ;  NOT_EQUAL : '!=' ;  LESS_EQUAL : '<=' ;  GREATER_EQUAL : '>=' ;
INCREMENT : '++' ;  DECREMENT : '--' ;  ARROW : '->' ;  DOT : '.' ;  PLUS : '+' ;  MINUS : '-' ;
MULTIPLY : '*' ;  DIVIDE : '/' ;  MODULO : '%' ;  ASSIGN : '=' ;  LESS_THAN : '<' ;
GREATER_THAN : '>' ;  LOGICAL_NOT : '!' ;  BITWISE_AND : '&' ;  BITWISE_OR : '|' ;
BITWISE_XOR : '^' ;  BITWISE_NOT : '~' ;  QUESTION : '?' ;  COLON : ':' ;  LBRACE : '{' ;
RBRACE : '}' ;  LPAREN : '(' ;  RPAREN : ')' ;  LBRACKET : '[' ;  RBRACKET : ']' ;
SEMICOLON : ';' ;  COMMA : ',' ;

// Directives, comments and white space

// A directive ends with its line, unless a backslash or a block comment carries it on.
PREPROCESSOR : '#' (Uncommented* OpenComment '*'+ '/')* RestOfLine ;

COMMENT_SINGLE   : '//' RestOfLine -> skip ;
COMMENT_MULTI    : OpenComment '*'+ '/' -> skip ;
UNCLOSED_COMMENT : OpenComment '*'* ;
WHITESPACE       : ([ \t\r\n\f\u000B] | Splice)+ -> skip ;

fragment Uncommented : '/'? (Splice | '"' (~["\\\n] | Escape)* '"') | ~[/"\r\n] | '/' ~[/*"\r\n] ;
fragment OpenComment : '/*' (~'*' | '*'+ ~[*/])* ;
fragment RestOfLine  : (~[\r\n] | Splice)* ;
fragment Splice      : '\\' [ \t]* ('\r'? '\n' | '\r') ;
