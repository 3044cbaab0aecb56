// MLIR: the generic form, the custom syntax of builtin, func, arith, cf and scf, and the outline of any other.
parser grammar MlirParser;

options { tokenVocab = MlirLexer; }

file : (operation | typeAliasDefinition | attributeAliasDefinition | fileMetadata | SEPARATOR)* EOF ;

typeAliasDefinition      : name=(TYPE_ALIAS | DEFINED_TYPE_ALIAS) '=' (type | functionType) ;
attributeAliasDefinition : name=(ATTRIBUTE_ALIAS | DEFINED_ATTRIBUTE_ALIAS | RESULT_NUMBER) '=' attribute ;

fileMetadata    : '{-#' (resourceSection (',' resourceSection)*)? '#-}' ;
resourceSection : RESOURCES ':' '{' (resourceGroup (',' resourceGroup)*)? '}' ;
resourceGroup   : word ':' '{' (resource (',' resource)*)? '}' ;
resource        : (word | STRING) ':' (STRING | BOOLEAN | INTEGER) ;

// Operations

operation
    : (results '=')?
      ( genericOperation | builtinOperation | funcOperation | arithOperation | cfOperation | scfOperation
      | customOperation )
      location?
    ;

results       : result (',' result)* ;
result        : VALUE (':' INTEGER)? ;
operand       : VALUE RESULT_NUMBER? ;
operands      : '(' (operand (',' operand)*)? ')' ;
typedOperands : operand (',' operand)* ':' (type | functionType) (',' (type | functionType))* ;
signature     : inputs '->' outputs ;
successor     : BLOCK | BLOCK_LABEL ;

region   : '{' operation* block* '}' ;
block    : name=(BLOCK | BLOCK_LABEL) ('(' (argument (',' argument)*)? ')')? ':' operation* ;
argument : VALUE ':' (type | functionType) location? ;

genericOperation
    : name=(STRING | OPERATION_STRING) operands successors? properties? regions? dictionary? ':' (signature | typeAlias)
    ;
successors : '[' successor (',' successor)* ']' ;
properties : '<' attribute '>' ;
regions    : '(' region (',' region)* ')' ;

builtinOperation
    : name=(MODULE | LEADING_MODULE) SYMBOL? ('attributes' dictionary)? region
    | name=CONVERSION_CAST typedOperands? 'to' types dictionary?
    ;

funcOperation
    : name='func.func' VISIBILITY? SYMBOL parameters ('->' functionResults)? ('attributes' dictionary)? region?
    | name=CALL SYMBOL operands dictionary? ':' (signature | typeAlias)
    | name=CALL_INDIRECT operand operands dictionary? ':' (signature | typeAlias)
    | name=('constant' | 'func.constant') dictionary? SYMBOL ':' (type | functionType)
    | name=RETURN dictionary? typedOperands?
    ;
parameters      : '(' (parameter (',' parameter)* | unnamedParameter (',' unnamedParameter)*)? ')' ;
parameter       : VALUE ':' (type | functionType) dictionary? location? ;
unnamedParameter : (type | functionType) dictionary? location? ;
functionResults : type | '(' (functionResult (',' functionResult)*)? ')' ;
functionResult  : (type | functionType) dictionary? ;

arithOperation
    : name='arith.constant' dictionary? (number | BOOLEAN | string | elements | attributeAlias | dialectAttribute (':' type)?)
    | name=ARITH_PLAIN operand ',' operand dictionary? ':' type
    | name=ARITH_WRAPPING operand ',' operand overflow? dictionary? ':' type
    | name=ARITH_EXACT operand ',' operand 'exact'? dictionary? ':' type
    | name=ARITH_FLOAT operand ',' operand ROUNDING_MODE? fastMath? dictionary? ':' type
    | name=ARITH_CARRYING operand ',' operand dictionary? ':' type ',' type
    | name=ARITH_UNARY operand fastMath? dictionary? ':' type
    | name=ARITH_CAST operand dictionary? ':' type 'to' type
    | name=ARITH_UNSIGNED operand 'nneg'? dictionary? ':' type 'to' type
    | name='arith.extf' operand fastMath? dictionary? ':' type 'to' type
    | name='arith.trunci' operand overflow? dictionary? ':' type 'to' type
    | name=ARITH_ROUNDING operand ROUNDING_MODE? fastMath? dictionary? ':' type 'to' type
    | name='arith.scaling_extf' operand ',' operand fastMath? dictionary? ':' type ',' type 'to' type
    | name='arith.scaling_truncf' operand ',' operand ROUNDING_MODE? fastMath? dictionary? ':' type ',' type 'to' type
    | name='arith.cmpi' integerPredicate ',' operand ',' operand dictionary? ':' type
    | name='arith.cmpf' floatPredicate ',' operand ',' operand fastMath? dictionary? ':' type
    | name='arith.select' operand ',' operand ',' operand dictionary? ':' (type ',')? (type | functionType)
    ;
integerPredicate : INTEGER_PREDICATE | UNSIGNED_PREDICATE | STRING ;
floatPredicate   : FLOAT_PREDICATE | UNSIGNED_PREDICATE | BOOLEAN | STRING ;
overflow         : 'overflow' '<' (OVERFLOW_FLAG | 'none') (',' (OVERFLOW_FLAG | 'none'))* '>' ;
fastMath         : 'fastmath' '<' (FASTMATH_FLAG | 'none') (',' (FASTMATH_FLAG | 'none'))* '>' ;

cfOperation
    : name='cf.assert' operand ',' (STRING | attributeAlias) dictionary?
    | name='cf.br' branch dictionary?
    | name='cf.cond_br' operand weights? ',' branch ',' branch dictionary?
    | name='cf.switch' operand ':' type ',' '[' 'default' ':' branch (',' integer ':' branch)* ']' dictionary?
    ;
branch  : successor ('(' typedOperands ')')? ;
weights : 'weights' '(' '[' (integer (',' integer)*)? ']' ')' ;
integer : '-'? INTEGER | BOOLEAN ;

scfOperation
    : name='scf.yield' dictionary? typedOperands?
    | name='scf.condition' '(' operand ')' dictionary? typedOperands?
    | name='scf.if' operand ('->' outputs)? region ('else' region)? dictionary?
    | name='scf.for' 'unsigned'? VALUE '=' operand 'to' operand 'step' operand
      ('iter_args' assignments '->' outputs)? (':' type)? region dictionary?
    | name='scf.while' assignments? ':' (signature | typeAlias) region 'do' region ('attributes' dictionary)?
    | name='scf.execute_region' ('->' outputs)? 'no_inline'? region dictionary?
    | name='scf.index_switch' operand dictionary? ('->' types)? ('case' integer region)* 'default' region
    | name='scf.parallel' inductionVariables '=' bounds 'to' bounds 'step' bounds ('init' operands)? ('->' outputs)?
      region dictionary?
    | name='scf.reduce' ('(' typedOperands ')')? (region (',' region)* dictionary?)?
    | name='scf.reduce.return' operand dictionary? ':' (type | functionType)
    | name='scf.forall' inductionVariables ('in' bounds | '=' bounds 'to' bounds 'step' bounds)
      ('shared_outs' assignments ('->' outputs)?)? region dictionary?
    | name='scf.forall.in_parallel' region dictionary?
    ;
assignments        : '(' (assignment (',' assignment)*)? ')' ;
assignment         : VALUE location? '=' operand ;
inductionVariables : '(' (VALUE location? (',' VALUE location?)*)? ')' ;
bounds             : '(' ((operand | integer) (',' (operand | integer))*)? ')' ;

// An operation of any other dialect goes on for as long as it can. It cannot end with a comma or an
// operator, or take in `%value = name` or a token that the hooks have marked as the start of a statement.
customOperation
    : name=(OPERATION_NAME | DOTTED_NAME | LEADING_WORD | 'constant') ('=' ('-' | '>')? (INTEGER | part | BOOLEAN))?
      ( (',' | ':' | '::' | '->' | '+' | '-' | '|' | '/' | '>' | LONE_LESS '='?)*
        ( (operand | INTEGER) (location? '=' ('-' | '>')? (operand | INTEGER | part | BOUND | BOOLEAN))?
        | (keyword | part) ('=' ('-' | '>')? (operand | INTEGER | part | word | OPERATION_STRING))*
        )
      | location (customDictionary | ':' type)
      | (',' | '->') (BLOCK_LABEL | OPERATION_NAME | OPERATION_STRING)
      )*
      ':'?
    ;

part
    : type | attributeAlias | dialectAttribute | symbolReference | denseLiteral | affineMap | affineSet
    | customDictionary | region | group | STRING | FLOAT | BLOCK | '?' | '*' | '...'
    ;

// Between brackets, anything goes.
element
    : emptyDictionary | part | operand | keyword | operationWord | location | INTEGER | OPERATION_STRING | BLOCK_LABEL
    | DEFINED_TYPE_ALIAS | DEFINED_ATTRIBUTE_ALIAS | LONE_LESS | ':' | '::' | '=' | '->' | '+' | '-' | '|' | '/'
    ;

group
    : '(' (element | ',' | '>')* ')'
    | ('[' | DISTINCT) (element | ',' | '>')* ']'
    | ('<' | ARRAY | DENSE_RESOURCE | SPARSE | STRIDED) (element | ',')* '>'
    | '{' (INTEGER | FLOAT | '-' | '?' | group | customDictionary | symbolReference | attributeAlias | dialectAttribute)
      (element | ',')* '}'
    | '{' operand (operand | part | INTEGER | IDENTIFIER | 'to' | 'in' | ',' | ':' | '::' | '->' | '=')* '}'
    | '{' ((IDENTIFIER | 'default') (':' | '->' | group) | STRING (':' | STRING) | 'case' word) (element | ',')* '}'
    | LOC group ')'
    | '{' arithName customDictionary? '}'
    ;

// A name alone on its line between braces is an operation.
customDictionary : '{' (customEntry | OPERATION_NAME ',' customEntry) (',' (customEntry | OPERATION_NAME))* '}' ;
emptyDictionary  : '{' '}' ;
customEntry      : name=word '=' element+ | name=STRING '=' element+ | name=keyword | name=(STRING | INTEGER_TYPE | FLOAT_TYPE | 'index' | 'none' | 'token') ;

// Types

types        : (type | functionType) (',' (type | functionType))* ;
inputs       : '(' ((type | functionType) (',' (type | functionType))*)? ')' ;
outputs      : '(' ((type | functionType) (',' (type | functionType))*)? ')' | type ;
functionType : inputs '->' outputs ;

type
    : INTEGER_TYPE | FLOAT_TYPE | 'index' | 'none' | 'token'
    | complexType | tupleType | vectorType | tensorType | memrefType | typeAlias | dialectType
    ;

complexType : COMPLEX (type | functionType) '>' ;
tupleType   : TUPLE ((type | functionType) (',' (type | functionType))*)? '>' ;
vectorType  : VECTOR ((INTEGER | '[' INTEGER ']') 'x')* (type | functionType) '>' ;
tensorType  : TENSOR ('*' 'x' | ((INTEGER | '?') 'x')*) (type | functionType) (',' attribute?)? '>' ;
memrefType  : MEMREF ('*' 'x' | ((INTEGER | '?') 'x')*) (type | functionType) (',' attribute)* '>' ;
typeAlias   : TYPE_ALIAS ;
dialectType : DIALECT_TYPE | DIALECT_TYPE_START dialectBody '>' ;

dialectBody
    : ( ('(' | LOC) dialectBody ')'
      | ('[' | DISTINCT) dialectBody ']'
      | '{' dialectBody '}'
      | ( '<' | LONE_LESS | TENSOR | MEMREF | VECTOR | COMPLEX | TUPLE | AFFINE_MAP | AFFINE_SET | ARRAY | DENSE | DENSE_RESOURCE
        | SPARSE | STRIDED | DIALECT_TYPE_START | DIALECT_ATTRIBUTE_START ) dialectBody '>'
      | ~( '(' | LOC | ')' | '[' | DISTINCT | ']' | '{' | '}' | '{-#' | '#-}' | SEPARATOR | '>'
         | '<' | LONE_LESS | TENSOR | MEMREF | VECTOR | COMPLEX | TUPLE | AFFINE_MAP | AFFINE_SET | ARRAY | DENSE | DENSE_RESOURCE
         | SPARSE | STRIDED | DIALECT_TYPE_START | DIALECT_ATTRIBUTE_START )
      )*
    ;

// Attributes

attribute
    : number | string | BOOLEAN | 'unit' | array | dictionary | symbolReference | elements | denseArray
    | affineMap | affineSet | stridedLayout | distinct | location | attributeAlias
    | dialectAttribute (':' (type | functionType))? | type | functionType
    ;

number           : '-'? (INTEGER | FLOAT) (':' (type | functionType))? ;
string           : STRING (':' (type | functionType))? ;
array            : '[' (attribute (',' attribute)*)? ']' ;
dictionary       : '{' (entry (',' entry)*)? '}' ;
entry            : (name=word | name=STRING) ('=' value=attribute)? ;
symbolReference  : SYMBOL (('::' | ':' ':') SYMBOL)* ;
distinct         : DISTINCT INTEGER ']' '<' attribute? '>' ;
attributeAlias   : ATTRIBUTE_ALIAS | RESULT_NUMBER ;
dialectAttribute : DIALECT_ATTRIBUTE | DIALECT_ATTRIBUTE_START dialectBody '>' ;

elements      : (denseLiteral | sparseLiteral | DENSE_RESOURCE (word | STRING) '>') ':' type | DENSE type ':' attribute '>' ;
denseLiteral  : DENSE literal? '>' ;
sparseLiteral : SPARSE (literal ',' literal)? '>' ;
denseArray    : ARRAY type (':' scalar (',' scalar)*)? '>' ;
literal       : scalar | STRING | '(' literal ',' literal ')' | '[' (literal (',' literal)*)? ']' ;
scalar        : '-'? (INTEGER | FLOAT) | BOOLEAN ;

stridedLayout : STRIDED '[' (stride (',' stride)*)? ']' (',' 'offset' ':' stride)? '>' ;
stride        : '-'? INTEGER | '?' ;

affineMap        : AFFINE_MAP dimensions symbols? '->' '(' (affineSum (',' affineSum)*)? ')' '>' ;
affineSet        : AFFINE_SET dimensions symbols? ':' '(' (affineConstraint (',' affineConstraint)*)? ')' '>' ;
dimensions       : '(' (word (',' word)*)? ')' ;
symbols          : '[' (word (',' word)*)? ']' ;
affineConstraint : affineSum ('>' | '<' | LONE_LESS | '=') '=' affineSum ;
affineSum        : affineProduct (('+' | '-') affineProduct)* ;
affineProduct    : affineOperand (('*' | DIVISION) affineOperand)* ;
affineOperand    : word | INTEGER | '-' affineOperand | '(' affineSum ')' ;

location : LOC locationBody ')' ;
locationBody
    : 'unknown' | attributeAlias | dialectAttribute
    | (STRING | OPERATION_STRING) ('(' locationBody ')' | ':' INTEGER (':' INTEGER ('to' INTEGER? ':' INTEGER)?)?)?
    | 'callsite' '(' locationBody 'at' locationBody ')'
    | 'fused' ('<' attribute '>')? '[' (locationBody (',' locationBody)*)? ']'
    ;

// Words

word : keyword | operationWord | INTEGER_TYPE | FLOAT_TYPE | 'index' | 'none' | 'token' ;

keyword
    : IDENTIFIER | LEADING_WORD | DOTTED_NAME | RESERVED_NAME | MODULE | 'constant' | 'at' | 'attributes' | 'callsite'
    | 'case' | 'default' | 'do' | 'else' | 'exact' | 'fastmath' | 'fused' | 'in' | 'init' | 'iter_args' | 'nneg' | 'no_inline'
    | 'offset' | 'overflow' | 'shared_outs' | 'step' | 'to' | 'unit' | 'unknown' | 'unsigned' | 'weights'
    | BOOLEAN | BOUND | DIVISION | VISIBILITY | RESOURCES | INTEGER_PREDICATE | UNSIGNED_PREDICATE | FLOAT_PREDICATE
    | FASTMATH_FLAG | OVERFLOW_FLAG | ROUNDING_MODE
    ;

operationWord
    : OPERATION_NAME | LEADING_MODULE | CONVERSION_CAST | 'func.func' | CALL | CALL_INDIRECT | 'func.constant' | RETURN
    | arithName | 'cf.assert' | 'cf.br' | 'cf.cond_br' | 'cf.switch' | 'scf.condition' | 'scf.execute_region'
    | 'scf.for' | 'scf.forall' | 'scf.forall.in_parallel' | 'scf.if' | 'scf.index_switch' | 'scf.parallel'
    | 'scf.reduce' | 'scf.reduce.return' | 'scf.while' | 'scf.yield'
    ;

arithName
    : 'arith.constant' | ARITH_PLAIN | ARITH_WRAPPING | ARITH_EXACT | ARITH_FLOAT | ARITH_CAST | ARITH_UNSIGNED
    | ARITH_CARRYING | ARITH_UNARY | 'arith.extf' | ARITH_ROUNDING | 'arith.trunci' | 'arith.cmpi' | 'arith.cmpf' | 'arith.select'
    | 'arith.scaling_extf' | 'arith.scaling_truncf'
    ;
