// The tokens of MLIR.
lexer grammar MlirLexer;

// The hooks make these, of tokens that stand where a statement usually starts.
tokens {
    OPERATION_NAME, OPERATION_STRING, LEADING_WORD, LEADING_MODULE, BLOCK_LABEL,
    DEFINED_TYPE_ALIAS, DEFINED_ATTRIBUTE_ALIAS, TRAILING_SEPARATOR, LONE_LESS
}

SEPARATOR  : '// -----' ;
COMMENT    : '//' ~[\r\n]* -> skip ;
WHITESPACE : [ \t\r\n\u0000]+ -> skip ;

LPAREN : '(' ;  RPAREN : ')' ;  LBRACKET : '[' ;  RBRACKET : ']' ;  LBRACE : '{' ;  RBRACE : '}' ;
LESS : '<' ;  GREATER : '>' ;  COMMA : ',' ;  COLON : ':' ;  SCOPE : '::' ;  EQUAL : '=' ;  ARROW : '->' ;
PLUS : '+' ;  MINUS : '-' ;  STAR : '*' ;  SLASH : '/' ;  BAR : '|' ;  QUESTION : '?' ;  ELLIPSIS : '...' ;
METADATA_START : '{-#' ;  METADATA_END : '#-}' ;

// These words mean something only before their bracket, so it is part of the token.
TENSOR         : 'tensor' Gap '<' -> mode(SHAPE) ;
MEMREF         : 'memref' Gap '<' -> mode(SHAPE) ;
VECTOR         : 'vector' Gap '<' -> mode(SHAPE) ;
COMPLEX        : 'complex' Gap '<' ;
TUPLE          : 'tuple' Gap '<' ;
AFFINE_MAP     : 'affine_map' Gap '<' ;
AFFINE_SET     : 'affine_set' Gap '<' ;
ARRAY          : 'array' Gap '<' ;
DENSE          : 'dense' Gap '<' ;
DENSE_RESOURCE : 'dense_resource' Gap '<' ;
SPARSE         : 'sparse' Gap '<' ;
STRIDED        : 'strided' Gap '<' ;
DISTINCT       : 'distinct' Gap '[' ;
LOC            : 'loc' Gap '(' ;

INTEGER_TYPE : [su]? 'i' [0-9]+ ;
FLOAT_TYPE
    : 'f16' | 'f32' | 'f64' | 'f80' | 'f128' | 'bf16' | 'tf32' | 'f4E2M1FN' | 'f6E2M3FN' | 'f6E3M2FN'
    | 'f8E3M4' | 'f8E4M3' | 'f8E4M3FN' | 'f8E4M3FNUZ' | 'f8E4M3B11FNUZ' | 'f8E5M2' | 'f8E5M2FNUZ' | 'f8E8M0FNU'
    ;
INDEX : 'index' ;
NONE  : 'none' ;
TOKEN : 'token' ;

AT : 'at' ;  ATTRIBUTES : 'attributes' ;  CALLSITE : 'callsite' ;  CASE : 'case' ;  DEFAULT : 'default' ;
DO : 'do' ;  ELSE : 'else' ;  EXACT : 'exact' ;  FASTMATH : 'fastmath' ;  FUSED : 'fused' ;  IN : 'in' ;
INIT : 'init' ;  ITER_ARGS : 'iter_args' ;  NNEG : 'nneg' ;  NO_INLINE : 'no_inline' ;  OFFSET : 'offset' ;
OVERFLOW : 'overflow' ;  SHARED_OUTS : 'shared_outs' ;  STEP : 'step' ;  TO : 'to' ;  UNIT : 'unit' ;
UNKNOWN : 'unknown' ;  UNSIGNED : 'unsigned' ;  WEIGHTS : 'weights' ;

BOOLEAN            : 'true' | 'false' ;
BOUND              : 'max' | 'min' ;
DIVISION           : 'floordiv' | 'ceildiv' | 'mod' ;
VISIBILITY         : 'public' | 'private' | 'nested' ;
RESOURCES          : 'dialect_resources' | 'external_resources' ;
INTEGER_PREDICATE  : 'eq' | 'ne' | 'slt' | 'sle' | 'sgt' | 'sge' ;
UNSIGNED_PREDICATE : 'ult' | 'ule' | 'ugt' | 'uge' ;
FLOAT_PREDICATE    : 'oeq' | 'ogt' | 'oge' | 'olt' | 'ole' | 'one' | 'ord' | 'ueq' | 'une' | 'uno' ;
FASTMATH_FLAG      : 'reassoc' | 'nnan' | 'ninf' | 'nsz' | 'arcp' | 'contract' | 'afn' | 'fast' ;
OVERFLOW_FLAG      : 'nsw' | 'nuw' ;
ROUNDING_MODE      : 'to_nearest_even' | 'to_nearest_away' | 'downward' | 'upward' | 'toward_zero' ;

// Operations that share their syntax share a token.
MODULE          : 'builtin.'? 'module' ;
CONVERSION_CAST : 'builtin.'? 'unrealized_conversion_cast' ;

FUNC          : 'func.func' ;
CALL          : 'func.'? 'call' ;
CALL_INDIRECT : 'func.'? 'call_indirect' ;
CONSTANT      : 'constant' ;
FUNC_CONSTANT : 'func.constant' ;
RETURN        : 'func.'? 'return' ;

ARITH_CONSTANT : 'arith.constant' ;
ARITH_PLAIN
    : 'arith.' ( 'andi' | 'ori' | 'xori' | 'ceildivsi' | 'ceildivui' | 'floordivsi' | 'remsi' | 'remui'
               | 'maxsi' | 'maxui' | 'minsi' | 'minui' | 'mulsi_extended' | 'mului_extended' )
    ;
ARITH_WRAPPING : 'arith.' ('addi' | 'subi' | 'muli' | 'shli') ;
ARITH_EXACT    : 'arith.' ('divsi' | 'divui' | 'shrsi' | 'shrui') ;
ARITH_FLOAT
    : 'arith.' ('addf' | 'subf' | 'mulf' | 'divf' | 'remf' | 'maximumf' | 'minimumf' | 'maxnumf' | 'minnumf')
    ;
ARITH_CAST     : 'arith.' ('extsi' | 'sitofp' | 'fptosi' | 'fptoui' | 'index_cast' | 'bitcast') ;
ARITH_UNSIGNED : 'arith.' ('extui' | 'uitofp' | 'index_castui') ;
ARITH_CARRYING : 'arith.' ('addui_extended' | 'subui_extended') ;
ARITH_UNARY    : 'arith.' ('negf' | 'flush_denormals') ;
ARITH_ROUNDING : 'arith.' ('truncf' | 'convertf') ;
ARITH_EXTF : 'arith.extf' ;  ARITH_TRUNCI : 'arith.trunci' ;  ARITH_CMPI : 'arith.cmpi' ;  ARITH_CMPF : 'arith.cmpf' ;
ARITH_SELECT : 'arith.select' ;
ARITH_SCALING_EXTF : 'arith.scaling_extf' ;  ARITH_SCALING_TRUNCF : 'arith.scaling_truncf' ;

CF_ASSERT : 'cf.assert' ;  CF_BR : 'cf.br' ;  CF_COND_BR : 'cf.cond_br' ;  CF_SWITCH : 'cf.switch' ;

SCF_CONDITION : 'scf.condition' ;  SCF_EXECUTE_REGION : 'scf.execute_region' ;  SCF_FOR : 'scf.for' ;
SCF_FORALL : 'scf.forall' ;  SCF_IN_PARALLEL : 'scf.forall.in_parallel' ;  SCF_IF : 'scf.if' ;
SCF_INDEX_SWITCH : 'scf.index_switch' ;  SCF_PARALLEL : 'scf.parallel' ;  SCF_REDUCE : 'scf.reduce' ;
SCF_REDUCE_RETURN : 'scf.reduce.return' ;  SCF_WHILE : 'scf.while' ;  SCF_YIELD : 'scf.yield' ;

// Any other name in those dialects can be an attribute's, but is no operation.
RESERVED_NAME : ('builtin' | 'func' | 'arith' | 'cf' | 'scf') '.' NameChar* ;

// Words that name operations of `emitc`, `pdl` and `transform` inside their own regions.
BARE_NAME
    : 'yield' | 'for' | 'if' | 'switch' | 'assign' | 'verbatim' | 'call_opaque' | 'rewrite' | 'replace' | 'erase'
    | 'apply_native_constraint' | 'apply_native_rewrite' | 'sequence' | 'foreach' | 'apply_patterns'
    ;

IDENTIFIER  : [a-zA-Z_] [a-zA-Z0-9_$]* ;
DOTTED_NAME : [a-zA-Z_] NameChar* ;

VALUE                   : '%' Suffix ;
BLOCK                   : '^' Suffix ;
SYMBOL                  : '@' ([a-zA-Z_] NameChar* | STRING) ;
RESULT_NUMBER           : '#' [0-9]+ ;
TYPE_ALIAS              : '!' Alias ;
ATTRIBUTE_ALIAS         : '#' Alias ;
DIALECT_TYPE            : '!' Suffix ;
DIALECT_ATTRIBUTE       : '#' Suffix ;
DIALECT_TYPE_START      : '!' Suffix '<' ;
DIALECT_ATTRIBUTE_START : '#' Suffix '<' ;

INTEGER : [0-9]+ | '0x' Hex+ ;
FLOAT   : [0-9]+ '.' [0-9]* ([eE] [+-]? [0-9]+)? ;
STRING  : '"' (~["\\\n\u000B\f] | '\\' (["\\nt] | Hex Hex))* '"' ;

// Only the body of a dialect's type or attribute can hold one.
OTHER : ~["\uFEFF] ;

fragment Gap      : ([ \t\r\n] | '//' ~[\r\n]* [\r\n])* ;
fragment Hex      : [0-9a-fA-F] ;
fragment NameChar : [a-zA-Z0-9_$.] ;
fragment Alias    : [0-9]+ | [a-zA-Z$_\-] [a-zA-Z0-9$_\-]* ;
fragment Suffix   : [0-9]+ | [a-zA-Z$._\-] [a-zA-Z0-9$._\-]* ;

// In a list of dimensions, `x` is a token and no number is hexadecimal.
mode SHAPE;

TIMES            : 'x' ;
SHAPE_SIZE       : [0-9]+ -> type(INTEGER) ;
SHAPE_QUESTION   : [?] -> type(QUESTION) ;
SHAPE_STAR       : [*] -> type(STAR) ;
SHAPE_LBRACKET   : [[] -> type(LBRACKET) ;
SHAPE_RBRACKET   : [\]] -> type(RBRACKET) ;
SHAPE_COMMENT    : COMMENT -> skip ;
SHAPE_WHITESPACE : WHITESPACE -> skip ;

// The usual element types end the list themselves, which is faster than the empty match.
SHAPE_INTEGER_TYPE : INTEGER_TYPE -> type(INTEGER_TYPE), mode(DEFAULT_MODE) ;
SHAPE_FLOAT_TYPE   : FLOAT_TYPE -> type(FLOAT_TYPE), mode(DEFAULT_MODE) ;
SHAPE_INDEX        : INDEX -> type(INDEX), mode(DEFAULT_MODE) ;
SHAPE_COMPLEX      : COMPLEX -> type(COMPLEX), mode(DEFAULT_MODE) ;
SHAPE_DIALECT_TYPE : DIALECT_TYPE_START -> type(DIALECT_TYPE_START), mode(DEFAULT_MODE) ;
SHAPE_END          : -> skip, mode(DEFAULT_MODE) ;
