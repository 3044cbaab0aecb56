// C++20 with CUDA's extensions, as it is written: no macro is expanded, and no name is looked up.
//
// The rules are shaped so that two readings of a text seldom live long:
// - Types and expressions share `qualifiedName`, and part only after it.
// - Where a type or an expression may stand, a lone name is an expression.
// - A macro before a declaration or a statement belongs to it, and is never an item of its own.
// - No loop can start at any macro of a run, since that would make the run quadratic.
parser grammar CudaParser;

options { tokenVocab = CudaLexer; }

translationUnit : declaration* annotation* EOF ;

// Declarations

declaration
    : functionDefinition
    | functionDeclaration
    | typeDeclaration
    | variableDeclaration
    | annotation* ( templateDeclaration | explicitInstantiation | namespaceDefinition | namespaceAlias
                  | linkageSpecification | typedefDeclaration | aliasDeclaration | usingDeclaration
                  | usingDirective | staticAssertion | asmStatement | exportDeclaration
                  | moduleDeclaration | importDeclaration | macroDeclaration | ';' )
    ;
declarationList : '{' declaration* (annotation* | macroBodiedFunction) '}' ;

namespaceDefinition
    : 'inline'? 'namespace' (annotation* name=namespaceName annotation? | attribute*)
      body=declarationList
    ;
namespaceName        : (identifier | macroCall) ('::' 'inline'? identifier)* ;
namespaceAlias       : 'namespace' name=namespaceName '=' target=qualifiedName ';' ;
linkageSpecification : 'extern' language=STRING (body=declarationList | declaration) ;

exportDeclaration : 'export' (body=declarationList | declaration) ;
moduleDeclaration : 'module' name=moduleName? (':' (moduleName | 'private'))? ';' ;
importDeclaration : 'import' (':'? moduleName | STRING | ('<' | SPACED_LESS) headerName '>') ';' ;
moduleName        : identifier ('.' identifier)* ;
headerName        : identifier (('.' | '/' | '-') identifier)* ;

usingDirective   : 'using' 'namespace' name=qualifiedName ';' ;
usingDeclaration : 'using' ('enum' qualifiedName | usingDeclarator (',' usingDeclarator)*) ';' ;
usingDeclarator  : 'typename'? (qualifiedName | '::'? operatorName) '...'? ;
aliasDeclaration
    : 'using' name=identifier annotation* '=' attribute*
      (type=typeId | classDefinition | enumDefinition) attribute* ';'
    ;
staticAssertion : 'static_assert' '(' test=expression (',' message=expression)? ')' ';' ;

typeDeclaration : modifiers? (classDefinition | enumDefinition | elaboratedType) attribute* ';' ;
// In `typedef BOOL (*F)(int);`, all that comes before the parameters looks like a macro call.
typedefDeclaration
    : 'typedef' modifiers? type=typeSpecifier
      ( (variableDeclarator | functionDeclarator) (',' (variableDeclarator | functionDeclarator))*
      | parameterList )? ';'
    ;
variableDeclaration
    : modifiers? type=typeSpecifier variableDeclarator
      (',' (variableDeclarator | functionDeclarator))* ';'
    | modifiers? builtinType '(' pointerOperator* name=identifier ')' initializer? ';'
    | structuredBinding initializer ';'
    ;
structuredBinding : modifiers? 'auto' specifier* ('&' | '&&')? '[' identifier (',' identifier)* ']' ;

// Functions

functionDefinition
    : signature ( memberInitializers? body=compoundStatement
                | 'try' memberInitializers? body=compoundStatement catchClause+
                | '=' ('default' | 'delete') ';' )
    ;
functionDeclaration : signature ('=' NUMBER)? (',' (functionDeclarator | variableDeclarator))* ';' ;

// One node, so that the readings of its macros meet before the body.
signature
    : modifiers? type=typeSpecifier declarator=functionDeclarator
    | modifiers? (constructorDeclarator | macroCall functionQualifier*)
    ;
functionDeclarator
    : (pointerOperator+ macro?)?
      ( (name=declaratorName attribute* | macroCall | '(' macro? name=declaratorName ')')
        parameters=parameterList functionSuffix
      | '(' functionDeclarator ')' (parameterList | arraySuffix+) )
    ;
constructorDeclarator : (name=constructorName | macroCall) parameters=parameterList functionSuffix ;
functionSuffix
    : functionQualifier*
      ((macro | macroCall macroArguments? | IDENTIFIER) functionQualifier* (macro | macroCall)?)?
      (trailingReturnType ('override' | 'final' | macro | macroCall)*)? requiresClause?
    ;
functionQualifier
    : typeQualifier | '&' | '&&' | 'override' | 'final' | exceptionSpecification | attribute
    | asmLabel
    ;
exceptionSpecification
    : 'noexcept' ('(' expression ')')? | 'throw' '(' (typeId (',' typeId)* | '...')? ')' ;
trailingReturnType : '->' type=typeId ;

parameterList : '(' (parameter (',' parameter)* (','? '...')? | '...')? ')' ;
// The named form is first, so that in `int BM` the name is not taken for a macro.
parameter
    : (modifiers? type=typeSpecifier declarator=parameterDeclarator | modifiers? type=typeSpecifier)
      ('=' value=initializerClause)?
    ;

memberInitializers : ':' memberInitializer (',' memberInitializer)* ;
memberInitializer
    : (name=qualifiedName | MACRO_CALL | decltypeSpecifier) (argumentList | initializerList) '...'? ;

// Declarators

variableDeclarator
    : (pointerOperator+ macro?)?
      ( name=declaratorName (arraySuffix | attribute)*
      | macroCall arraySuffix+
      | nestedDeclarator (parameterList functionQualifier* | arraySuffix+) )
      (macro | macroCall | asmLabel)? value=initializer?
    ;
parameterDeclarator
    : (pointerOperator+ macro?)? '...'? name=identifier (arraySuffix | attribute)*
      (macro macro? | parameterList)?
    | pointerOperator+ '...'?
    | '...'
    | pointerOperator* (nestedDeclarator | nestedPointer)?
      (parameterList functionQualifier* | arraySuffix+)
    | nestedDeclarator
    ;
nestedDeclarator
    : '(' (macro | attribute)? pointerOperator+ macro? '...'?
      (name=declaratorName arraySuffix* | nestedDeclarator (parameterList | arraySuffix+)) ')'
    ;
nestedPointer     : '(' macro? pointerOperator+ '...'? ')' ;
pointerOperator   : (qualifier+ '*' | '*' | '&' | '&&') (typeQualifier | extendedAttribute)* ;
arraySuffix       : '[' size=expression? ']' ;

initializer
    : '=' initializerClause | initializerList | '(' initializerClause (',' initializerClause)* ')' ;
initializerClause : (expression | initializerList) '...'? ;
initializerList
    : '{' ( (initializerClause | designatedInitializer)
            (',' (initializerClause | designatedInitializer))* ','? )? '}'
    ;
designatedInitializer
    : ('.' identifier | '[' expression ']')+ '=' initializerClause | '.' identifier initializerList ;

// Specifiers and attributes

modifiers  : annotation+ | annotation* specifier (specifier | annotation | 'typedef')* ;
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

attribute
    : '[' '[' ('using' identifier ':')? (attributeItem (',' attributeItem)*)? ']' ']'
    | extendedAttribute
    ;
attributeItem      : (qualifiedName | MACRO_CALL) attributeArguments? '...'? ;
extendedAttribute  : launchBounds | alignment | ATTRIBUTE attributeArguments ;
launchBounds       : '__launch_bounds__' arguments=argumentList ;
alignment          : ('alignas' | '__align__') '(' (expression | compoundType) '...'? ')' ;
attributeArguments : '(' (~('(' | ')' | ';' | UNCLOSED_COMMENT) | attributeArguments)* ')' ;

// Types

// The `::` of `void ::f()` is taken here. After a named type, it would go on with that name.
typeSpecifier
    : ( builtinType (builtinType | specifier | extendedAttribute | 'typedef')* '::'?
      | ( qualifiedName 'auto'? | typenameSpecifier | decltypeSpecifier | elaboratedType
        | classDefinition | enumDefinition | macroCall ) (specifier | extendedAttribute)* )
      ((macro | macroCall) macro? (specifier | extendedAttribute)*)?
    ;
builtinType
    : 'void' | 'bool' | 'char' | 'short' | 'int' | 'long' | 'float' | 'double' | 'signed' | 'unsigned'
    | 'auto' | OTHER_TYPE
    ;
typenameSpecifier : 'typename' (qualifiedName | macroCall) ;
decltypeSpecifier
    : 'decltype' '(' (expression | commaExpression | 'auto') ')'
    | TYPEOF '(' (expression | compoundType) ')'
    ;
elaboratedType : (classKey | 'enum' ('class' | 'struct')?) annotation* name=qualifiedName ;

typeId : (qualifiedName | compoundType | macroCall) (arraySuffix+ | functionType | nestedPointer)? ;
// A type that is more than a name, and so cannot be an expression.
compoundType
    : ( typeQualifier* ( builtinType (builtinType | typeQualifier)*
                       | (typenameSpecifier | decltypeSpecifier | elaboratedType) typeQualifier* )
      | typeQualifier+ (qualifiedName | macroCall) typeQualifier*
      | qualifiedName typeQualifier+ ) (abstractDeclarator | pointerOperator+ macro)?
    | qualifiedName abstractDeclarator
    ;
abstractDeclarator
    : pointerOperator+
    | pointerOperator* nestedPointer (parameterList functionQualifier* | arraySuffix+)
    ;
functionType
    : parameterList (typeQualifier | '&' | '&&')* exceptionSpecification? trailingReturnType? ;

// Classes and enumerations

classDefinition
    : classKey ( annotation* name=qualifiedName 'final'
               | annotation* (name=qualifiedName | attribute | macroCall)
               | annotation* name=qualifiedName macro )?
      bases=baseClause? body=memberList
    ;
classKey   : 'class' | 'struct' | 'union' ;
baseClause : ':' baseSpecifier (',' baseSpecifier)* ;
baseSpecifier
    : ('virtual' access? | access 'virtual'?)? (name=qualifiedName | decltypeSpecifier | macroCall)
      '...'?
    ;
access : 'public' | 'protected' | 'private' ;

memberList : '{' memberDeclaration* (annotation* | macroBodiedFunction) '}' ;
memberDeclaration
    : functionDefinition
    | functionDeclaration
    | typeDeclaration
    | fieldDeclaration
    | friendDeclaration
    | annotation* ( templateDeclaration | typedefDeclaration | aliasDeclaration | usingDeclaration
                  | staticAssertion | accessSpecifier | ';' )
    ;
accessSpecifier   : (access identifier? | IDENTIFIER) ':' ;
friendDeclaration : annotation* 'friend' (qualifiedName | typenameSpecifier) ';' ;
fieldDeclaration
    : modifiers? type=typeSpecifier fieldDeclarator (',' (fieldDeclarator | functionDeclarator))* ';' ;
fieldDeclarator
    : (pointerOperator+ macro?)?
      ( name=identifier (arraySuffix | attribute)*
      | nestedDeclarator (parameterList functionQualifier* | arraySuffix+) )
      (macro | macroCall)? (':' width=binaryExpression)? ('=' initializerClause | initializerList)?
    | ':' width=binaryExpression
    ;

enumDefinition
    : 'enum' ('class' | 'struct')?
      ( (annotation* (name=qualifiedName | attribute | macroCall))? enumBase? body=enumeratorList
      | annotation* name=qualifiedName enumBase )
    ;
enumBase
    : ':' (qualifiedName | builtinType+ | typenameSpecifier | decltypeSpecifier | macroCall) ;
enumeratorList : '{' (enumerator (',' enumerator)* ','?)? '}' ;
enumerator     : macroCall* name=identifier annotation? ('=' value=expression)? | macroCall+ ;

// Templates

templateDeclaration
    : 'template' parameters=templateParameterList requiresClause? (declaration | conceptDefinition) ;
explicitInstantiation
    : 'extern'? 'template' (functionDeclaration | variableDeclaration | typeDeclaration) ;
conceptDefinition : 'concept' name=identifier '=' value=expression ';' ;

templateParameterList
    : ('<' | SPACED_LESS) ((typeParameter | valueParameter) (',' (typeParameter | valueParameter))*)?
      ('>' | JOINED_GREATER | LAST_GREATER)
    ;
typeParameter
    : ('template' templateParameterList)? ('typename' | 'class') '...'? name=identifier?
      ('=' value=typeId)?
    ;
valueParameter
    : typeQualifier* ( builtinType+ | qualifiedName 'auto'? | decltypeSpecifier | macroCall
                     | 'typename' '::'? qualifier+ identifier templateArgumentList?
                     | 'enum' qualifiedName )
      typeQualifier* declarator=parameterDeclarator? ('=' (value=templateArgument | initializerList))?
    ;

// If a `<` could compare in any argument, it could belong to any list that is still open, and chains
// of comparisons would be quadratic. So it compares only after a space, in a list opened without one.
templateArgumentList
    : ( '<' (templateArgument '...'? (',' templateArgument '...'?)*)?
      | SPACED_LESS (spacedArgument '...'? (',' spacedArgument '...'?)*)? )
      ('>' | JOINED_GREATER | LAST_GREATER)
    ;
// The reading of `a < b && c > -d` that is taken only if it cannot be two comparisons.
logicalArgumentList
    : SPACED_LESS spacedArgument '...'? (',' spacedArgument '...'?)*
      (('&&' | 'and' | '||' | 'or') spacedArgument (',' spacedArgument '...'?)*)+
      ('>' | JOINED_GREATER | LAST_GREATER)
    ;
templateArgument : constantExpression | typeArgument ;
spacedArgument   : spacedExpression | typeArgument ;
typeArgument
    : compoundType (arraySuffix+ | functionType)?
    | qualifiedName ('[' ']' arraySuffix* | functionType | nestedPointer)
    ;
constantExpression
    : unaryExpression
    | left=constantExpression ('*' | '/' | '%') right=constantExpression
    | left=constantExpression ('+' | '-') right=constantExpression
    | left=constantExpression '<<' right=constantExpression
    | left=constantExpression (SPACED_LESS | '<=' | '>=') right=constantExpression
    | left=constantExpression ('==' | '!=' | 'not_eq') right=constantExpression
    | left=constantExpression ('&' | 'bitand') right=constantExpression
    | left=constantExpression ('^' | 'xor') right=constantExpression
    | left=constantExpression ('|' | 'bitor') right=constantExpression
    | left=constantExpression ('&&' | 'and') right=constantExpression
    | left=constantExpression ('||' | 'or') right=constantExpression
    | <assoc=right> constantExpression '?' expression ':' constantExpression
    ;
spacedExpression
    : unaryExpression
    | left=spacedExpression ('*' | '/' | '%') right=spacedExpression
    | left=spacedExpression ('+' | '-') right=spacedExpression
    | left=spacedExpression '<<' right=spacedExpression
    | left=spacedExpression ('<=' | '>=') right=spacedExpression
    | left=spacedExpression ('==' | '!=' | 'not_eq') right=spacedExpression
    | left=spacedExpression ('&' | 'bitand') right=spacedExpression
    | left=spacedExpression ('^' | 'xor') right=spacedExpression
    | left=spacedExpression ('|' | 'bitor') right=spacedExpression
    | <assoc=right> spacedExpression '?' expression ':' spacedExpression
    ;

requiresClause : 'requires' constraint (('&&' | 'and' | '||' | 'or') constraint)* ;
constraint
    : conceptName | literal | '(' (expression | foldExpression) ')' | requiresExpression | macroCall ;
requiresExpression : 'requires' parameters=parameterList? '{' requirement+ '}' ;
requirement
    : ( 'requires' expression | typenameSpecifier | expression
      | '{' expression '}' 'noexcept'? ('->' qualifiedName)? ) ';'
    ;

// Statements

compoundStatement : '{' (statement | label)* annotation* '}' ;
label
    : annotation* ('case' value=expression ('...' expression)? | 'default') ':' | name=identifier ':' ;
// The second alternative keeps `CHECK(x) y = 1;` from declaring `y`.
statement
    : macroStatement
    | annotation* macroCall expressionStatement
    | typeDeclaration
    | variableDeclaration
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
// Here a macro call is the whole body, and not the start of whatever follows it.
substatement
    : (attribute | macro)* ( expressionStatement | compoundStatement | ifStatement | switchStatement
                           | forStatement | rangeForStatement | whileStatement | doStatement
                           | returnStatement | breakStatement | continueStatement | gotoStatement
                           | tryStatement | asmStatement | staticAssertion )
    | ';'
    | macroCall compoundStatement?
    | label statement
    | variableDeclaration
    | macroStatement
    ;

// A macro's block may be a namespace's, as in `TEST_SUITE("a") { … }`, and so hold definitions.
localFunction
    : modifiers? type=typeSpecifier declarator=functionDeclarator (';' | body=compoundStatement) ;

expressionStatement : (expression | commaExpression) ';' ;
ifStatement
    : 'if' 'constexpr'? ('(' init=initStatement? test=condition ')' | macroCall)
      consequence=substatement ('else' alternative=substatement)?
    ;
switchStatement : 'switch' '(' init=initStatement? test=condition ')' body=substatement ;
whileStatement  : 'while' '(' test=condition ')' body=substatement ;
doStatement     : 'do' body=substatement 'while' '(' test=condition ')' ';' ;
forStatement
    : 'for' '(' init=initStatement test=condition? ';' (step=expression | commaExpression)? ')'
      body=substatement
    ;
rangeForStatement
    : 'for' '(' init=initStatement?
      (modifiers? type=typeSpecifier declarator=variableDeclarator | structuredBinding) ':'
      range=initializerClause ')' body=substatement
    ;
initStatement : variableDeclaration | expressionStatement | ';' ;
condition
    : expression
    | commaExpression
    | modifiers? type=typeSpecifier pointerOperator* name=identifier
      ('=' initializerClause | initializerList)
    ;
returnStatement
    : ('return' | 'co_return') (value=expression | commaExpression | initializerList)? ';' ;
breakStatement    : 'break' ';' ;
continueStatement : 'continue' ';' ;
gotoStatement     : 'goto' name=identifier ';' ;
tryStatement      : 'try' body=compoundStatement (catchClause+ | macro | macroCall) ;
catchClause       : 'catch' '(' (parameter | '...') ')' body=compoundStatement ;

// Published PTX wrappers sometimes leave out the comma between two operands.
asmStatement
    : ASM (typeQualifier | 'inline' | 'goto' | macro)* '(' code=asmTemplate
      ((':' | '::') (asmOperand (','? asmOperand)*)?)* ')' ';'
    ;
asmTemplate : (STRING | RAW_STRING | identifier | macroCall)+ | '(' expression ')' ;
asmOperand  : ('[' identifier ']')? (STRING | identifier | macroCall) ('(' value=expression ')')? ;
asmLabel    : ASM '(' stringLiteral ')' ;

// Expressions

commaExpression : expression (',' expression)+ ;
// Only a unary expression can be assigned to, or else `T * p = …` would be one to its end.
expression
    : binaryExpression                                                           # Plain
    | left=unaryExpression assignmentOperator right=initializerClause            # Assignment
    | unaryExpression ('.*' | '->*') unaryExpression assignmentOperator
      right=initializerClause                                                    # Assignment
    | test=binaryExpression '?' (consequence=expression | commaExpression)? ':'
      alternative=expression                                                     # Conditional
    | 'throw' value=expression?                                                  # Throw
    | 'co_yield' initializerClause                                               # Yield
    ;
assignmentOperator
    : '=' | '*=' | '/=' | '%=' | '+=' | '-=' | '<<=' | '>>=' | '&=' | '^=' | '|=' | ASSIGN_WORD ;

binaryExpression
    : unaryExpression                                                            # Operand
    | left=binaryExpression ('.*' | '->*') right=binaryExpression                # Binary
    | left=binaryExpression ('*' | '/' | '%') right=binaryExpression             # Binary
    | left=binaryExpression ('+' | '-') right=binaryExpression                   # Binary
    | left=binaryExpression ('<<' | JOINED_GREATER LAST_GREATER)
      right=binaryExpression                                                     # Binary
    | left=binaryExpression '<=>' right=binaryExpression                         # Binary
    | left=binaryExpression ('<' | SPACED_LESS | '>' | '<=' | '>=')
      right=binaryExpression                                                     # Binary
    | left=binaryExpression ('==' | '!=' | 'not_eq') right=binaryExpression      # Binary
    | left=binaryExpression ('&' | 'bitand') right=binaryExpression              # Binary
    | left=binaryExpression ('^' | 'xor') right=binaryExpression                 # Binary
    | left=binaryExpression ('|' | 'bitor') right=binaryExpression               # Binary
    | left=binaryExpression ('&&' | 'and') right=binaryExpression                # Binary
    | left=binaryExpression ('||' | 'or') right=binaryExpression                 # Binary
    ;

unaryExpression
    : castExpression | postfixExpression | signExpression | prefixExpression | sizeofExpression
    | newExpression | deleteExpression
    ;
// After a lone name, an operator that can be binary is binary: `(n) * 2` is a product. Casts to lone
// names do not nest, or else the casts in `(a)(b)(c)…` could turn into calls at any point.
castExpression
    : '(' compoundType ')' unaryExpression
    | '(' qualifiedName ')' ('(' qualifiedName ')' ('(' qualifiedName ')')?)?
      ( '(' compoundType ')' unaryExpression | postfixExpression | prefixExpression
      | sizeofExpression | newExpression )
    ;
signExpression   : ('+' | '-' | '*' | '&') operand=unaryExpression ;
prefixExpression : ('!' | '~' | '++' | '--' | 'not' | 'compl' | 'co_await') operand=unaryExpression ;
sizeofExpression
    : ('sizeof' | ALIGNOF)
      ('(' compoundType arraySuffix* ')' | postfixExpression | signExpression | prefixExpression)
    | 'sizeof' '...' '(' identifier ')'
    ;
newExpression : '::'? 'new' placement=argumentList? type=newType (argumentList | initializerList)? ;
newType
    : typeQualifier* ( qualifiedName | builtinType+ | typenameSpecifier | decltypeSpecifier
                     | elaboratedType | macroCall ) typeQualifier* ('*' typeQualifier*)* arraySuffix*
    | '(' typeId ')'
    ;
deleteExpression : '::'? 'delete' ('[' ']')? operand=unaryExpression ;

postfixExpression
    : ( qualifiedName | '::'? operatorName | 'this' | literal | stringLiteral
      | macroCall macroArguments? | lambdaExpression | requiresExpression )      # Primary
    | '(' (expression | commaExpression | foldExpression | compoundStatement) ')' # Parenthesized
    | CAST ('<' | SPACED_LESS) type=typeId ('>' | LAST_GREATER)
      '(' value=expression ')'                                                   # NamedCast
    | (builtinType | typenameSpecifier | decltypeSpecifier) argumentList         # Construction
    | (builtinType | typenameSpecifier | decltypeSpecifier | qualifiedName)
      initializerList                                                            # Construction
    | '(' (qualifiedName | compoundType arraySuffix*) ')' initializerList        # Construction
    | ('typeid' | 'noexcept') '(' (expression | compoundType) ')'                # Query
    | callee=postfixExpression arguments=argumentList                            # Call
    | callee=postfixExpression configuration=launchConfiguration
      arguments=argumentList                                                     # KernelLaunch
    | object=postfixExpression '[' (index=initializerClause | commaExpression) ']' # Subscript
    | object=postfixExpression ('.' | '->') 'template'? member=memberName        # MemberAccess
    | operand=postfixExpression ('++' | '--')                                    # Postfix
    ;
argumentList : '(' (initializerClause (',' initializerClause)*)? ')' ;
// Formatters that know no CUDA write `<< <` and `>> >`.
launchConfiguration
    : ('<<<' | '<<' SPACED_LESS) grid=initializerClause
      (',' block=initializerClause (',' sharedBytes=expression (',' stream=expression)?)?)?
      (JOINED_GREATER | LAST_GREATER) (JOINED_GREATER | LAST_GREATER) ('>' | LAST_GREATER)
    ;

foldExpression
    : unaryExpression foldOperator '...' (foldOperator unaryExpression)?
    | '...' foldOperator unaryExpression
    ;
foldOperator
    : '+' | '-' | '*' | '/' | '%' | '^' | '&' | '|' | '<<' | '>' | JOINED_GREATER LAST_GREATER
    | '<' | SPACED_LESS | '<=' | '>=' | '==' | '!=' | '&&' | '||' | 'and' | 'or' | ',' | '.*' | '->*'
    | assignmentOperator
    ;

lambdaExpression
    : '[' (capture (',' capture)*)? ']' lambdaSpecifier*
      (templateParameterList requiresClause? lambdaSpecifier*)?
      (parameters=parameterList lambdaSpecifier*)? trailingReturnType? requiresClause?
      body=compoundStatement
    ;
capture : '&' | '=' | '*'? 'this' | '&'? '...'? name=identifier ('...' | value=initializer)? ;
lambdaSpecifier
    : 'mutable' | 'constexpr' | 'consteval' | 'static' | cudaQualifier | exceptionSpecification
    | annotation
    ;

literal : NUMBER | CHAR_LIT | 'true' | 'false' | 'nullptr' ;
stringLiteral
    : ((MACRO_NAME | macroCall) (MACRO_NAME | macroCall)?)? (STRING | RAW_STRING)
      (STRING | RAW_STRING | MACRO_NAME | macroCall | IDENTIFIER STRING)*
    ;

// Macros

macro          : MACRO_NAME ;
macroCall      : name=MACRO_CALL arguments=macroArguments ;
macroArguments : '(' macroArgument? ((',' | ';') macroArgument?)* ')' ;
macroArgument
    : expression '...'?
    | initializerList
    | compoundType
    | compoundStatement
    | typeParameter
    | macroParameter
    | expression (MACRO_NAME expression | macroCall)+
    | '(' statement+ (expression | 'return' expression)? ')'
    | macroGroup
    | ('requires' | 'typename') macroArguments
    | 'return' expression? | 'break' | 'continue' | 'goto' identifier | 'default'
    | 'using' identifier '=' typeId | 'typedef' typeId identifier
    | (ifStatement | switchStatement | forStatement | rangeForStatement | whileStatement) macroArgument?
    | '+' | '-' | '*' | '/' | '%' | '^' | '&' | '|' | '~' | '!' | '<<' | '&&' | '||' | '++' | '--'
    | '<' | SPACED_LESS | '>' | JOINED_GREATER LAST_GREATER | '<=' | '>=' | '==' | '!='
    | assignmentOperator | '...' | specifier+ | 'new' | 'delete' | 'noexcept'
    ;
// Arguments in parentheses, of which at least one is not an expression.
macroGroup
    : '(' ((expression | commaExpression) ',')?
      (compoundType | typeParameter | macroParameter | specifier | macroGroup) (',' macroArgument)* ')'
    | '(' ')'
    ;
macroParameter
    : specifier* (builtinType+ | qualifiedName | typenameSpecifier) typeQualifier* pointerOperator*
      '...'? name=identifier arraySuffix* ('=' value=initializerClause)?
    | qualifiedName name=identifier (argumentList | initializerList)
    ;

// Whatever its name, a call is a macro's if it stands among declarations or starts with a type.
macroDeclaration
    : name=IDENTIFIER arguments=macroArguments
    | macroCall (('.' | '->') memberName argumentList)+ ';'
    ;
macroStatement
    : name=qualifiedName '(' builtinType+ pointerOperator* identifier? (',' macroArgument)* ')' ';'
    | macroCall argumentList ';'
    ;
// This can only end a list, or else a run of macro calls could be cut into functions at any point.
macroBodiedFunction
    : modifiers? type=typeSpecifier name=declaratorName parameters=parameterList functionQualifier*
      body=macroCall
    ;

// Names

qualifiedName
    : '::'? qualifier* identifier templateArgumentList?
    | '::'? qualifier* identifier logicalArgumentList
    | ('::' | '::'? qualifier+) MACRO_CALL
    ;
qualifier
    : (identifier (templateArgumentList | logicalArgumentList)? | decltypeSpecifier | macroCall)
      '::' 'template'?
    ;

// With `qualifiedName` for these two, a `::` could follow a whole name, and each would be a conflict.
declaratorName : qualifier* (identifier templateArgumentList? | MACRO_CALL) | operatorName ;
conceptName    : '::'? qualifier* identifier templateArgumentList? ;

constructorName : qualifiedName | operatorName | destructorName ;
memberName      : qualifiedName | MACRO_CALL | operatorName | destructorName ;

destructorName : qualifier* '~' (identifier templateArgumentList? | MACRO_CALL) ;
operatorName   : qualifier* 'operator' (overloadableOperator templateArgumentList? | conversionType) ;
conversionType
    : typeQualifier* (qualifiedName | MACRO_CALL | builtinType+ | typenameSpecifier | decltypeSpecifier)
      typeQualifier* pointerOperator*
    ;
overloadableOperator
    : ('new' | 'delete') ('[' ']')? | '(' ')' | '[' ']' | assignmentOperator
    | '>' | JOINED_GREATER LAST_GREATER
    | '+' | '-' | '*' | '/' | '%' | '^' | '&' | '|' | '~' | '!' | '<' | SPACED_LESS | '<<' | '==' | '!='
    | '<=' | '>=' | '<=>' | '&&' | '||' | '++' | '--' | ',' | '->' | '->*' | 'co_await'
    | 'and' | 'or' | 'not' | 'xor' | 'bitand' | 'bitor' | 'compl' | 'not_eq' | STRING identifier?
    | '<<<' (templateArgument (',' templateArgument)*)? ('>' | LAST_GREATER)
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
