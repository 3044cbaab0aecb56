//! The tokens that `umbel lex` shows for CUDA C++, for logos.

use logos::Lexer;

#[derive(logos::Logos)]
#[logos(utf8 = false)]
#[logos(subpattern splice = br"\\[ \t]*(\r?\n|\r)")]
#[logos(subpattern comment = br"/\*([^*]|\*+[^*/])*\*+/")]
#[logos(subpattern line = br"([^\r\n]|(?&splice))*")]
#[logos(subpattern escape = br"\\(?s:.)|\\\r\n")]
#[logos(subpattern string = br#""([^"\\\n]|(?&escape))*""#)]
#[logos(subpattern uncommented = br#"/?((?&splice)|(?&string))|[^/"\r\n]|/[^/*"\r\n]"#)]
#[logos(skip br"([ \t\r\n\x0B\x0C]|(?&splice))+")]
#[logos(skip(br"//(?&line)", allow_greedy = true))]
#[logos(skip br"(?&comment)")]
#[logos(skip br"\xEF\xBB\xBF")]
#[rustfmt::skip]
pub enum Token {
    #[regex(br"#((?&uncommented)*(?&comment))*(?&line)", allow_greedy = true)] Preprocessor,
    #[regex(br"[a-zA-Z_$\xC0-\xEE][a-zA-Z0-9_$\x80-\xFF]*")] Identifier,
    #[regex(br"\.?[0-9]([a-zA-Z0-9_.]|[eEpP][+-]|'[a-zA-Z0-9_])*")] Number,
    #[regex(br"(u8|[uUL])?'([^'\\\n]|(?&escape))+'([a-z_][a-zA-Z0-9_]*)?")] CharLit,
    #[regex(br"(u8|[uUL])?(?&string)([a-z_][a-zA-Z0-9_]*)?")]
    #[regex(br#"(u8|[uUL])?R"[!-'*-\[\]-~]*\("#, finish_raw_string)] String,
    #[token("__global__")] Global, #[token("__device__")] Device, #[token("__host__")] Host,
    #[token("__shared__")] Shared, #[token("__constant__")] Constant, #[token("__restrict__")] Restrict,
    #[token("__managed__")] Managed, #[token("__noinline__")] Noinline,
    #[token("__forceinline__")] Forceinline, #[token("threadIdx")] Threadidx,
    #[token("blockIdx")] Blockidx, #[token("gridDim")] Griddim, #[token("blockDim")] Blockdim,
    #[token("warpSize")] Warpsize, #[token("__syncthreads")] Syncthreads,
    #[token("__syncwarp")] Syncwarp, #[token("atomicAdd")] Atomicadd, #[token("atomicSub")] Atomicsub,
    #[token("atomicMax")] Atomicmax, #[token("atomicMin")] Atomicmin, #[token("atomicExch")] Atomicexch,
    #[token("atomicCAS")] Atomiccas, #[token("texture")] Texture, #[token("surface")] Surface,
    #[token("cudaArray")] Cudaarray, #[token("cudaArray_t")] Cudaarrayt, #[token("size_t")] SizeT,
    #[token("NULL")] Null, #[token("float2")] Float2, #[token("float3")] Float3,
    #[token("float4")] Float4, #[token("double2")] Double2, #[token("double3")] Double3,
    #[token("double4")] Double4, #[token("int2")] Int2, #[token("int3")] Int3, #[token("int4")] Int4,
    #[token("uint2")] Uint2, #[token("uint3")] Uint3, #[token("uint4")] Uint4, #[token("char2")] Char2,
    #[token("char3")] Char3, #[token("char4")] Char4, #[token("uchar2")] Uchar2,
    #[token("uchar3")] Uchar3, #[token("uchar4")] Uchar4, #[token("short2")] Short2,
    #[token("short3")] Short3, #[token("short4")] Short4, #[token("ushort2")] Ushort2,
    #[token("ushort3")] Ushort3, #[token("ushort4")] Ushort4, #[token("long2")] Long2,
    #[token("long3")] Long3, #[token("long4")] Long4, #[token("ulong2")] Ulong2,
    #[token("ulong3")] Ulong3, #[token("ulong4")] Ulong4, #[token("longlong2")] Longlong2,
    #[token("longlong3")] Longlong3, #[token("longlong4")] Longlong4, #[token("ulonglong2")] Ulonglong2,
    #[token("ulonglong3")] Ulonglong3, #[token("ulonglong4")] Ulonglong4, #[token("typedef")] Typedef,
    #[token("struct")] Struct, #[token("union")] Union, #[token("enum")] Enum, #[token("class")] Class,
    #[token("namespace")] Namespace, #[token("template")] Template, #[token("typename")] Typename,
    #[token("extern")] Extern, #[token("static")] Static, #[token("inline")] Inline,
    #[token("const")] Const, #[token("volatile")] Volatile, #[token("mutable")] Mutable,
    #[token("virtual")] Virtual, #[token("public")] Public, #[token("private")] Private,
    #[token("protected")] Protected, #[token("if")] If, #[token("else")] Else, #[token("for")] For,
    #[token("while")] While, #[token("do")] Do, #[token("switch")] Switch, #[token("case")] Case,
    #[token("default")] Default, #[token("break")] Break, #[token("continue")] Continue,
    #[token("return")] Return, #[token("goto")] Goto, #[token("void")] Void, #[token("bool")] Bool,
    #[token("char")] Char, #[token("short")] Short, #[token("int")] Int, #[token("long")] Long,
    #[token("float")] Float, #[token("double")] Double, #[token("signed")] Signed,
    #[token("unsigned")] Unsigned, #[token("true")] True, #[token("false")] False,
    #[token("nullptr")] Nullptr, #[token("<<<")] KernelLaunchStart, #[token(">>>")] KernelLaunchEnd,
    #[token("::")] Scope, #[token("...")] Ellipsis, #[token("->*")] ArrowStar, #[token(".*")] DotStar,
    #[token("<=>")] Spaceship, #[token("<<=")] ShiftLeftEquals, #[token(">>=")] ShiftRightEquals,
    #[token("<<")] ShiftLeft, #[token(">>")] ShiftRight, #[token("+=")] PlusEquals,
    #[token("-=")] MinusEquals, #[token("*=")] MultiplyEquals, #[token("/=")] DivideEquals,
    #[token("%=")] ModuloEquals, #[token("&=")] AndEquals, #[token("|=")] OrEquals,
    #[token("^=")] XorEquals, #[token("&&")] LogicalAnd, #[token("||")] LogicalOr, #[token("==")] Equal,
    #[token("!=")] NotEqual, #[token("<=")] LessEqual, #[token(">=")] GreaterEqual,
    #[token("++")] Increment, #[token("--")] Decrement, #[token("->")] Arrow, #[token(".")] Dot,
    #[token("+")] Plus, #[token("-")] Minus, #[token("*")] Multiply, #[token("/")] Divide,
    #[token("%")] Modulo, #[token("=")] Assign, #[token("<")] LessThan, #[token(">")] GreaterThan,
    #[token("!")] LogicalNot, #[token("&")] BitwiseAnd, #[token("|")] BitwiseOr,
    #[token("^")] BitwiseXor, #[token("~")] BitwiseNot, #[token("?")] Question, #[token(":")] Colon,
    #[token("{")] Lbrace, #[token("}")] Rbrace, #[token("(")] Lparen, #[token(")")] Rparen,
    #[token("[")] Lbracket, #[token("]")] Rbracket, #[token(";")] Semicolon, #[token(",")] Comma,
}

fn finish_raw_string(lexer: &mut Lexer<Token>) -> Option<()> {
    let opening = lexer.slice();
    let delimiter = &opening[memchr::memchr(b'"', opening)? + 1..opening.len() - 1];
    let closing = [b")", delimiter, b"\""].concat();
    lexer.bump(memchr::memmem::find(lexer.remainder(), &closing)? + closing.len());
    Some(())
}
