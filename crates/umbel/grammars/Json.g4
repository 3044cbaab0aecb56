// JSON, as RFC 8259 defines it.
grammar Json;

document : value EOF ;
value    : object | array | String | Number | True | False | Null ;
object   : LeftBrace (member (Comma member)*)? RightBrace ;
member   : String Colon value ;
array    : LeftBracket (value (Comma value)*)? RightBracket ;

LeftBrace    : '{' ;
RightBrace   : '}' ;
LeftBracket  : '[' ;
RightBracket : ']' ;
Colon        : ':' ;
Comma        : ',' ;
True         : 'true' ;
False        : 'false' ;
Null         : 'null' ;

String : '"' (~["\\\u0000-\u001F] | '\\' ["\\/bfnrt] | '\\u' Hex Hex Hex Hex)* '"' ;
Number : '-'? ('0' | [1-9] [0-9]*) ('.' [0-9]+)? ([eE] [+-]? [0-9]+)? ;
Space  : [ \t\r\n]+ -> skip ;

fragment Hex : [0-9a-fA-F] ;
