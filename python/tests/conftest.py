import pytest

import umbel

CALC = r"""
grammar Calc;
program : statement* EOF ;
statement : name=ID '=' value=expr ';' # Assign | 'print' args+=expr (',' args+=expr)* ';' # Print ;
expr : left=expr op=(MUL | DIV) right=expr # Product
     | expr (ADD | SUB) expr # Sum
     | '(' expr ')' # Group
     | type? INT # Number
     | ID # Name
     ;
type : '#' ;
MUL : '*' ; DIV : '/' ; ADD : '+' ; SUB : '-' ;
ID : [a-zé]+ ; INT : [0-9]+ ;
COMMENT : '//' ~'\n'* -> channel(HIDDEN) ;
SPACE : [ \n]+ -> skip ;
"""


@pytest.fixture(scope="session")
def calc_path(tmp_path_factory):
    path = tmp_path_factory.mktemp("grammar") / "Calc.g4"
    path.write_text(CALC, encoding="utf-8")
    return path


@pytest.fixture(scope="session")
def calc(calc_path):
    return umbel.Parser.from_grammar(calc_path)


@pytest.fixture(scope="session")
def json():
    return umbel.Parser.from_language("json")
