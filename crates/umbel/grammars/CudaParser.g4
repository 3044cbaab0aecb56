// C++20 with CUDA's extensions, as it is written: macros are not expanded, and no name is looked up.
//
// The rules are shaped so that two readings of a text seldom stay alive for long:
// - Types and expressions share `name`, and part only after it.
// - Where a type or an expression may stand, a lone name has only one reading.
// - A macro before a declaration or a statement belongs to it, and is never an item of its own.
// - A loop that could start at any macro of a run takes only so many macros.
parser grammar CudaParser;

options { tokenVocab = CudaLexer; }

translationUnit : declaration* annotation* EOF ;

// Declarations

declaration
    : functionDefinition
    | functionDeclaration
    | variableDeclaration
    | typeDeclaration
    | annotation* ( templateDeclaration | explicitInstantiation | namespaceDefinition
                  | namespaceAlias | linkageSpecification | typedefDeclaration | aliasDeclaration
                  | usingDeclaration | usingDirective | staticAssertion | asmStatement
                  | exportDeclaration | moduleDeclaration | importDeclaration | ';' )
    ;

namespaceDefinition
    : 'inline'? 'namespace' attribute* (name=namespaceName annotation?)? body=declarationList ;
namespaceName        : (identifier | macroCall) ('::' 'inline'? identifier)* ;
namespaceAlias       : 'namespace' namespaceName '=' target=name ';' ;
declarationList      : '{' declaration* annotation* '}' ;
linkageSpecification : 'extern' STRING (body=declarationList | declaration) ;
exportDeclaration    : 'export' (body=declarationList | declaration) ;
moduleDeclaration    : 'module' (moduleName? (':' (moduleName | 'private'))?) ';' ;
importDeclaration    : 'import' (':'? moduleName | STRING | SPACED_LESS headerName '>') ';' ;
moduleName           : identifier ('.' identifier)* ;
headerName           : identifier (('.' | '/' | '-') identifier)* ;

usingDirective   : 'using' 'namespace' name ';' ;
usingDeclaration : 'using' ('enum' name | usingDeclarator (',' usingDeclarator)*) ';' ;
usingDeclarator  : 'typename'? (name | '::'? operatorName) '...'? ;
aliasDeclaration : 'using' alias=identifier annotation* '=' attribute* (type=typeId | classDefinition | enumDefinition) attribute* ';' ;
staticAssertion  : 'static_assert' '(' condition=expression (',' message=expression)? ')' ';' ;

typeDeclaration
    : modifiers? (classDefinition | enumDefinition | elaboratedType) attribute* ';' ;
typedefDeclaration
    : 'typedef' modifiers? type=typeSpecifier
      ( (variableDeclarator | functionDeclarator) (',' (variableDeclarator | functionDeclarator))*
      | parameterList )? ';'
    ;
variableDeclaration
    : modifiers? type=typeSpecifier variableDeclarator (',' variableDeclarator)* ';' ;

// Functions

functionDefinition
    : signature ( memberInitializers? body=compoundStatement
                | 'try' memberInitializers? body=compoundStatement catchClause+
                | '=' ('default' | 'delete') ';' )
    ;
functionDeclaration
    : signature ('=' NUMBER)? (',' (functionDeclarator | variableDeclarator))* ';' ;

// One node, so that the readings of its macros meet before the body.
signature
    : modifiers? type=typeSpecifier declarator=functionDeclarator
    | modifiers? (constructorDeclarator | macroCall)
    ;
constructorDeclarator
    : (name | operatorName | destructorName | macroCall) parameterList functionSuffix ;
functionDeclarator
    : (pointerOperator+ macro?)?
      ( (declaratorName | operatorName | macroCall | '(' macro? (name | operatorName) ')') parameterList functionSuffix
      | '(' functionDeclarator ')' (parameterList | arraySuffix+) )
    ;
functionSuffix
    : functionQualifier* ((macro | macroCall macroArguments?) functionQualifier* (macro | macroCall)?)?
      (trailingReturnType ('override' | 'final' | macro | macroCall)*)? requiresClause?
    ;
functionQualifier
    : typeQualifier | '&' | '&&' | 'override' | 'final' | exceptionSpecification | attribute | asmLabel ;
exceptionSpecification
    : 'noexcept' ('(' expression ')')? | 'throw' '(' (typeId (',' typeId)* | '...')? ')' ;
trailingReturnType : '->' type=typeId ;

parameterList : '(' (parameter (',' parameter)* (',' '...')? | '...')? ')' ;
parameter
    : modifiers? type=typeSpecifier declarator=parameterDeclarator?
      ('=' defaultValue=initializerClause)?
    ;
memberInitializers : ':' memberInitializer (',' memberInitializer)* ;
memberInitializer  : (name | MACRO_CALL | decltypeSpecifier) (argumentList | initializerList) '...'? ;

// Declarators

variableDeclarator
    : (pointerOperator+ macro?)?
      ( declaratorName (arraySuffix | attribute)*
      | nestedDeclarator (parameterList functionQualifier* | arraySuffix+)
      | structuredBinding )
      (macro | macroCall | asmLabel)? initializer?
    ;
nestedDeclarator
    : '(' (macro | attribute)? pointerOperator+ macro? '...'?
      (name arraySuffix* | nestedDeclarator (parameterList | arraySuffix+)) ')'
    ;
structuredBinding : '[' identifier (',' identifier)* ']' ;
parameterDeclarator
    : pointerOperator+ '...'?
    | '...'
    | (pointerOperator+ macro?)? '...'? identifier (arraySuffix | attribute)* (macro macro? | parameterList)?
    | pointerOperator* (nestedDeclarator | nestedPointer)? (parameterList functionQualifier* | arraySuffix+)
    | nestedDeclarator
    ;
nestedPointer   : '(' macro? pointerOperator+ '...'? ')' ;
pointerOperator : (qualifier+ '*' | '*' | '&' | '&&') (typeQualifier | gnuAttribute)* ;
arraySuffix     : '[' size=expression? ']' ;

initializer
    : '=' initializerClause | initializerList | '(' initializerClause (',' initializerClause)* ')' ;
initializerClause : (expression | initializerList) '...'? ;
initializerList
    : '{' ((initializerClause | designatedInitializer) (',' (initializerClause | designatedInitializer))* ','?)? '}' ;
designatedInitializer
    : ('.' identifier | '[' expression ']')+ '=' initializerClause | '.' identifier initializerList ;

// Specifiers and types

modifiers  : annotation+ | annotation* specifier (specifier | annotation)* ;
annotation : attribute | macro | macroCall ;
specifier
    : 'static' | 'extern' | 'inline' | 'mutable' | 'virtual' | 'friend' | 'register' | 'thread_local'
    | 'constexpr' | 'consteval' | 'constinit' | 'explicit' ('(' expression ')')? | OTHER_SPECIFIER
    | cudaQualifier | typeQualifier
    ;
cudaQualifier
    : '__global__' | '__device__' | '__host__' | '__shared__' | '__constant__' | '__managed__'
    | '__noinline__' | '__forceinline__'
    ;
typeQualifier : 'const' | 'volatile' | '__restrict__' | OTHER_QUALIFIER ;

attribute : '[' '[' ('using' identifier ':')? (attributeItem (',' attributeItem)*)? ']' ']' | gnuAttribute ;
attributeItem : (name | MACRO_CALL) macroArguments? '...'? ;
gnuAttribute : launchBounds | alignment | ATTRIBUTE attributeArguments ;
launchBounds : '__launch_bounds__' argumentList ;
alignment    : ('alignas' | '__align__') '(' (expression | compoundType) '...'? ')' ;
attributeArguments : '(' (~('(' | ')' | ';' | '{' | '}') | attributeArguments)* ')' ;

typeSpecifier
    : ( builtinType (builtinType | specifier | gnuAttribute)* '::'?
      | ( name 'auto'? | typenameSpecifier | decltypeSpecifier | elaboratedType
        | classDefinition | enumDefinition | macroCall ) (specifier | gnuAttribute)* )
      ((macro | macroCall) macro? (specifier | gnuAttribute)*)?
    ;
builtinType
    : 'void' | 'bool' | 'char' | 'short' | 'int' | 'long' | 'float' | 'double' | 'signed' | 'unsigned'
    | 'auto' | OTHER_TYPE
    ;
typenameSpecifier : 'typename' name ;
decltypeSpecifier : 'decltype' '(' (expression | commaExpression | 'auto') ')' | TYPEOF '(' (expression | compoundType) ')' ;
elaboratedType    : (classKey | 'enum' ('class' | 'struct')?) annotation* name ;

typeId : (name | compoundType | macroCall) (arraySuffix+ | functionType)? ;
functionType : parameterList (typeQualifier | '&' | '&&')* exceptionSpecification? trailingReturnType? ;
// A type that is more than a name, and so cannot be an expression.
compoundType
    : ( typeQualifier* ( builtinType (builtinType | typeQualifier)*
                       | (typenameSpecifier | decltypeSpecifier | elaboratedType) typeQualifier* )
      | typeQualifier+ (name | macroCall) typeQualifier*
      | name typeQualifier+ ) abstractDeclarator?
    | name abstractDeclarator
    ;
abstractDeclarator
    : pointerOperator+
    | pointerOperator* nestedPointer (parameterList functionQualifier* | arraySuffix+)
    ;

// Classes and enumerations

classDefinition : classKey (annotation* name 'final' | annotation* (name | attribute | macroCall))? baseClause? body=memberList ;
classKey        : 'class' | 'struct' | 'union' ;
baseClause      : ':' baseSpecifier (',' baseSpecifier)* ;
baseSpecifier
    : ('virtual' access? | access 'virtual'?)? (name | decltypeSpecifier | macroCall) '...'? ;
access     : 'public' | 'protected' | 'private' ;
memberList : '{' memberDeclaration* annotation* '}' ;
memberDeclaration
    : functionDefinition
    | functionDeclaration
    | fieldDeclaration
    | typeDeclaration
    | friendDeclaration
    | annotation* ( templateDeclaration | typedefDeclaration | aliasDeclaration | usingDeclaration
                  | staticAssertion | accessSpecifier | ';' )
    ;
accessSpecifier   : access ':' ;
friendDeclaration : modifiers (name | typenameSpecifier) ';' ;
fieldDeclaration  : modifiers? type=typeSpecifier fieldDeclarator (',' fieldDeclarator)* ';' ;
fieldDeclarator
    : (pointerOperator+ macro?)?
      ( identifier (arraySuffix | attribute)*
      | nestedDeclarator (parameterList functionQualifier* | arraySuffix+) )
      (macro | macroCall)? (':' width=operation)? ('=' initializerClause | initializerList)?
    | ':' width=operation
    ;

enumDefinition
    : 'enum' ('class' | 'struct')? (annotation* (name | attribute | macroCall))? (':' base=typeId)? body=enumeratorList
    | 'enum' ('class' | 'struct')? annotation* name ':' (name | builtinType+)
    ;
enumeratorList : '{' (enumerator (',' enumerator)* ','?)? '}' ;
enumerator     : macroCall* name annotation? ('=' value=expression)? | macroCall+ ;

// Templates

templateDeclaration
    : 'template' templateParameterList requiresClause? (declaration | conceptDefinition) ;
explicitInstantiation
    : 'extern'? 'template' (functionDeclaration | variableDeclaration | typeDeclaration) ;
conceptDefinition : 'concept' name '=' expression ';' ;

templateParameterList
    : ('<' | SPACED_LESS) (templateParameter (',' templateParameter)*)? ('>' | JOINED_GREATER) ;
templateParameter
    : ('template' templateParameterList)? ('typename' | 'class') '...'? identifier?
      ('=' defaultValue=typeId)?                                                 # TypeParameter
    | typeQualifier* (builtinType+ | name 'auto'? | 'typename' '::'? qualifier+ identifier templateArgumentList? | decltypeSpecifier | 'enum' name | macroCall) typeQualifier*
      parameterDeclarator? ('=' (templateArgument | initializerList))?           # ValueParameter
    ;

templateArgumentList
    : ('<' | SPACED_LESS) (templateArgument '...'? (',' templateArgument '...'?)*)? ('>' | JOINED_GREATER) ;
templateArgument
    : constant
    | compoundType (arraySuffix+ | functionType)?
    | name ('[' ']' arraySuffix* | functionType | nestedPointer)
    ;
// An expression that a `>` would end. Its `<` needs white space before it.
constant
    : operand
    | constant ('*' | '/' | '%') constant
    | constant ('+' | '-') constant
    | constant '<<' constant
    | constant (SPACED_LESS | '<=' | '>=') constant
    | constant ('==' | '!=' | 'not_eq') constant
    | constant ('&' | 'bitand') constant
    | constant ('^' | 'xor') constant
    | constant ('|' | 'bitor') constant
    | constant ('&&' | 'and') constant
    | constant ('||' | 'or') constant
    | <assoc=right> constant '?' expression ':' constant
    ;

requiresClause : 'requires' constraint (('&&' | 'and' | '||' | 'or') constraint)* ;
conceptName    : '::'? qualifier* identifier templateArgumentList? ;
constraint     : conceptName | literal | '(' (expression | foldExpression) ')' | requiresExpression | macroCall ;
requiresExpression : 'requires' parameterList? '{' requirement+ '}' ;
requirement
    : ( 'requires' expression | typenameSpecifier | expression
      | '{' expression '}' 'noexcept'? ('->' name)? ) ';'
    ;

// Statements

compoundStatement : '{' (statement | label)* annotation* '}' ;
label
    : annotation* ('case' value=expression ('...' expression)? | 'default') ':' | identifier ':' ;
statement
    : variableDeclaration
    | typeDeclaration
    | annotation* ( expressionStatement | compoundStatement | ifStatement | switchStatement
                  | forStatement | rangeForStatement | whileStatement | doStatement | returnStatement
                  | breakStatement | continueStatement | gotoStatement | tryStatement | asmStatement
                  | typedefDeclaration | aliasDeclaration | usingDeclaration | usingDirective
                  | namespaceAlias | staticAssertion | templateDeclaration | namespaceDefinition )
    | annotation* attribute ';'
    | ';'
    | annotation+ compoundStatement 'else' substatement
    | localFunction
    ;
// A macro's block may be a namespace's, as in `TEST_SUITE("a") { … }`, and so hold definitions.
localFunction
    : modifiers? type=typeSpecifier declarator=functionDeclarator (';' | body=compoundStatement) ;
substatement : statement | label+ statement | macroCall ;

expressionStatement : (expression | commaExpression) ';' ;
ifStatement
    : 'if' 'constexpr'? ('(' initStatement? condition ')' | macroCall) consequence=substatement
      ('else' alternative=substatement)?
    ;
switchStatement : 'switch' '(' initStatement? condition ')' body=substatement ;
whileStatement  : 'while' '(' condition ')' body=substatement ;
doStatement     : 'do' body=substatement 'while' '(' condition ')' ';' ;
forStatement
    : 'for' '(' initStatement condition? ';' update=expression? ')' body=substatement
    | 'for' '(' initStatement condition? ';' commaExpression ')' body=substatement
    ;
rangeForStatement
    : 'for' '(' initStatement? modifiers? type=typeSpecifier variableDeclarator ':'
      range=initializerClause ')' body=substatement
    ;
initStatement : variableDeclaration | expressionStatement | ';' ;
condition
    : expression | commaExpression
    | modifiers? type=typeSpecifier pointerOperator* identifier ('=' initializerClause | initializerList)
    ;
returnStatement   : ('return' | 'co_return') (expression | commaExpression | initializerList)? ';' ;
breakStatement    : 'break' ';' ;
continueStatement : 'continue' ';' ;
gotoStatement     : 'goto' identifier ';' ;
tryStatement      : 'try' body=compoundStatement catchClause+ ;
catchClause       : 'catch' '(' (parameter | '...') ')' body=compoundStatement ;

asmStatement
    : ASM (typeQualifier | 'inline' | 'goto' | macro)* '(' code=asmTemplate
      ((':' | '::') (asmOperand (','? asmOperand)*)?)* ')' ';'
    ;
asmTemplate : (STRING | RAW_STRING | identifier | macroCall)+ | '(' expression ')' ;
asmOperand : ('[' identifier ']')? (STRING | identifier | macroCall) ('(' expression ')')? ;
asmLabel   : ASM '(' stringLiteral ')' ;

// Expressions

commaExpression : expression (',' expression)+ ;
expression
    : operation                                                          # Plain
    | left=operand assignmentOperator right=initializerClause            # AssignmentExpression
    | test=operation '?' (consequence=expression | commaExpression)? ':' alternative=expression # ConditionalExpression
    | 'throw' expression?                                                # ThrowExpression
    | 'co_yield' initializerClause                                       # YieldExpression
    ;
assignmentOperator
    : '=' | '*=' | '/=' | '%=' | '+=' | '-=' | '<<=' | '>>=' | '&=' | '^=' | '|=' | ASSIGN_WORD ;
operation
    : operand                                                            # Single
    | left=operation ('.*' | '->*') right=operation                   # BinaryExpression
    | left=operation ('*' | '/' | '%') right=operation                   # BinaryExpression
    | left=operation ('+' | '-') right=operation                         # BinaryExpression
    | left=operation ('<<' | JOINED_GREATER '>') right=operation         # BinaryExpression
    | left=operation '<=>' right=operation                               # BinaryExpression
    | left=operation ('<' | SPACED_LESS | '>' | '<=' | '>=') right=operation # BinaryExpression
    | left=operation ('==' | '!=' | 'not_eq') right=operation            # BinaryExpression
    | left=operation ('&' | 'bitand') right=operation                    # BinaryExpression
    | left=operation ('^' | 'xor') right=operation                       # BinaryExpression
    | left=operation ('|' | 'bitor') right=operation                     # BinaryExpression
    | left=operation ('&&' | 'and') right=operation                      # BinaryExpression
    | left=operation ('||' | 'or') right=operation                       # BinaryExpression
    ;
operand
    : postfix
    | ('+' | '-' | '!' | '~' | '*' | '&' | '++' | '--' | 'not' | 'compl' | 'co_await') operand
    | '(' (name | compoundType) ')' (operand | initializerList)
    | ('sizeof' | ALIGNOF) ('(' compoundType arraySuffix* ')' | operand)
    | '::'? 'new' argumentList? newType (argumentList | initializerList)?
    | '::'? 'delete' ('[' ']')? operand
    ;
postfix
    : name
    | literal
    | stringLiteral
    | '::'? operatorName
    | macroCall
    | 'this'
    | '(' (expression | commaExpression | foldExpression | compoundStatement) ')'
    | lambdaExpression
    | requiresExpression
    | CAST ('<' | SPACED_LESS) type=typeId '>' '(' expression ')'
    | (builtinType | typenameSpecifier | decltypeSpecifier) (argumentList | initializerList)
    | name initializerList
    | 'sizeof' '...' '(' identifier ')'
    | ('typeid' | 'noexcept') '(' (expression | compoundType) ')'
    | macroCall macroArguments
    | postfix argumentList
    | postfix launchConfiguration argumentList
    | postfix '[' (initializerClause | commaExpression) ']'
    | postfix ('.' | '->') 'template'? (name | MACRO_CALL | operatorName | destructorName)
    | postfix ('++' | '--')
    ;
argumentList : '(' (initializerClause (',' initializerClause)*)? ')' ;
launchConfiguration
    : ('<<<' | '<<' SPACED_LESS) expression (',' expression)* JOINED_GREATER ('>' | JOINED_GREATER) '>' ;
newType
    : typeQualifier* (name | builtinType+ | typenameSpecifier | decltypeSpecifier | elaboratedType | macroCall)
      typeQualifier* ('*' typeQualifier*)* arraySuffix*
    | '(' typeId ')'
    ;
foldExpression
    : operand foldOperator '...' (foldOperator operand)? | '...' foldOperator operand ;
foldOperator
    : '+' | '-' | '*' | '/' | '%' | '^' | '&' | '|' | '<<' | '&&' | '||' | 'and' | 'or' | ',' | '==' | assignmentOperator ;

lambdaExpression
    : '[' (capture (',' capture)*)? ']' (templateParameterList requiresClause?)? lambdaSpecifier*
      (parameterList lambdaSpecifier*)? trailingReturnType? requiresClause? body=compoundStatement
    ;
capture : '&' | '=' | '*'? 'this' | '&'? '...'? identifier ('...' | initializer)? ;
lambdaSpecifier
    : 'mutable' | 'constexpr' | 'consteval' | 'static' | cudaQualifier | exceptionSpecification | annotation ;

literal : NUMBER | CHAR_LIT | 'true' | 'false' | 'nullptr' ;
stringLiteral
    : ((MACRO_NAME | macroCall) (MACRO_NAME | macroCall)?)? (STRING | RAW_STRING)
      (STRING | RAW_STRING | MACRO_NAME | macroCall)*
    ;

// Macros

macro     : MACRO_NAME ;
macroCall : MACRO_CALL macroArguments ;
macroArguments : '(' macroArgument? ((',' | ';') macroArgument?)* ')' ;
macroArgument
    : expression '...'?
    | initializerList
    | compoundType
    | compoundStatement
    | specifier* (builtinType+ | name | typenameSpecifier) typeQualifier* pointerOperator* '...'? identifier arraySuffix* ('=' initializerClause)?
    | ('template' templateParameterList)? ('typename' | 'class') '...'? identifier? ('=' typeId)?
    | expression (MACRO_NAME expression | macroCall)+
    | '(' statement+ (expression | 'return' expression)? ')'
    | '(' (compoundType (',' macroArgument)* | specifier)? ')'
    | ('requires' | 'typename') macroArguments
    | 'return' expression? | 'break' | 'continue' | ifStatement | forStatement | rangeForStatement
    | '+' | '-' | '*' | '/' | '%' | '^' | '&' | '|' | '~' | '!' | '<<' | '&&' | '||' | '++' | '--'
    | '<' | SPACED_LESS | JOINED_GREATER? '>' | '<=' | '>=' | '==' | '!=' | assignmentOperator | '...'
    | specifier+ | 'new' | 'delete' | 'noexcept'
    ;

// Names

name
    : '::'? qualifier* identifier templateArgumentList?
    | ('::' | '::'? qualifier+) MACRO_CALL
    ;
declaratorName : qualifier* (identifier templateArgumentList? | MACRO_CALL) ;
qualifier : (identifier templateArgumentList? | decltypeSpecifier | macroCall) '::' 'template'? ;
operatorName
    : qualifier* 'operator' (overloadableOperator templateArgumentList? | conversionType) ;
conversionType
    : typeQualifier* (name | MACRO_CALL | builtinType+ | typenameSpecifier | decltypeSpecifier) typeQualifier* pointerOperator* ;
destructorName : qualifier* '~' (identifier templateArgumentList? | MACRO_CALL) ;
overloadableOperator
    : ('new' | 'delete') ('[' ']')? | '(' ')' | '[' ']' | assignmentOperator | JOINED_GREATER? '>'
    | '+' | '-' | '*' | '/' | '%' | '^' | '&' | '|' | '~' | '!' | '<' | SPACED_LESS | '<<' | '==' | '!='
    | '<=' | '>=' | '<=>' | '&&' | '||' | '++' | '--' | ',' | '->' | '->*' | 'co_await'
    | 'and' | 'or' | 'not' | 'xor' | 'bitand' | 'bitor' | 'compl' | 'not_eq' | STRING identifier?
    ;
identifier
    : IDENTIFIER | MACRO_NAME | 'final' | 'override' | 'import' | 'module'
    | THREADIDX | BLOCKIDX | GRIDDIM | BLOCKDIM | WARPSIZE | SYNCTHREADS | SYNCWARP
    | ATOMICADD | ATOMICSUB | ATOMICMAX | ATOMICMIN | ATOMICEXCH | ATOMICCAS
    | TEXTURE | SURFACE | CUDAARRAY | CUDAARRAYT | SIZE_T | NULL
    | FLOAT2 | FLOAT3 | FLOAT4 | DOUBLE2 | DOUBLE3 | DOUBLE4
    | INT2 | INT3 | INT4 | UINT2 | UINT3 | UINT4 | CHAR2 | CHAR3 | CHAR4 | UCHAR2 | UCHAR3 | UCHAR4
    | SHORT2 | SHORT3 | SHORT4 | USHORT2 | USHORT3 | USHORT4 | LONG2 | LONG3 | LONG4
    | ULONG2 | ULONG3 | ULONG4 | LONGLONG2 | LONGLONG3 | LONGLONG4
    | ULONGLONG2 | ULONGLONG3 | ULONGLONG4
    ;
