import java.io.BufferedReader;
import java.io.ByteArrayOutputStream;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EmptyStackException;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.antlr.v4.Tool;
import org.antlr.v4.runtime.BaseErrorListener;
import org.antlr.v4.runtime.CharStream;
import org.antlr.v4.runtime.CharStreams;
import org.antlr.v4.runtime.CommonTokenStream;
import org.antlr.v4.runtime.Lexer;
import org.antlr.v4.runtime.Parser;
import org.antlr.v4.runtime.ParserInterpreter;
import org.antlr.v4.runtime.ParserRuleContext;
import org.antlr.v4.runtime.RecognitionException;
import org.antlr.v4.runtime.Recognizer;
import org.antlr.v4.runtime.Token;
import org.antlr.v4.runtime.TokenStream;
import org.antlr.v4.runtime.misc.Utils;
import org.antlr.v4.tool.ANTLRMessage;
import org.antlr.v4.tool.DefaultToolListener;
import org.antlr.v4.tool.Grammar;

/**
 * Real ANTLR as a server, so that one warm JVM does every grammar. Each request and each reply is
 * one line of tab-separated fields:
 *
 * <pre>
 * load  generate|interpret  SCRATCH  START  FILE...   loaded    is START referenced? | refused  why
 * run   SECONDS  FILE                                 VERDICT   the tree, or the tokens
 * </pre>
 *
 * The main grammar comes last, after those that give it a vocabulary. An empty START asks for
 * tokens. Parsers run in full LL, ANTLR's default, since SLL can accept with another tree.
 */
public final class Oracle {
    /** Abandons an example. Generated rules catch only RecognitionException, so it gets out. */
    private static final class Stop extends RuntimeException {
        Stop(String verdict) {
            super(verdict, null, false, false);
        }
    }

    /** Prediction consumes tokens too, so this is where a slow example can be interrupted. */
    private static final class BoundedTokens extends CommonTokenStream {
        private final long deadline;

        BoundedTokens(Lexer lexer, double seconds) {
            super(lexer);
            deadline = System.nanoTime() + (long) (seconds * 1e9);
        }

        @Override
        public void consume() {
            if (System.nanoTime() > deadline) throw new Stop("no-answer");
            super.consume();
        }

        @Override
        protected int fetch(int n) {
            // A rule that matches the empty text can make tokens until memory runs out.
            long most = 4L * tokenSource.getInputStream().size() + 2000;
            if (tokens.size() > most) throw new Stop("no-answer");
            return super.fetch(n);
        }
    }

    private static final class OnError extends BaseErrorListener {
        private final Runnable action;

        OnError(Runnable action) {
            this.action = action;
        }

        @Override
        public void syntaxError(
                Recognizer<?, ?> from, Object symbol, int line, int column, String message,
                RecognitionException cause) {
            action.run();
        }
    }

    // One lexer and one parser serve all of a grammar's examples, which keeps their DFAs warm.
    private Lexer lexer;
    private Parser parser;
    private int startIndex;
    private Method startMethod;
    private boolean lexerFailed;

    private String load(boolean interpret, Path scratch, String start, List<String> files)
            throws Exception {
        Tool tool = new Tool(new String[] {
            "-o", scratch.toString(), "-lib", scratch.toString(), "-Xexact-output-dir",
            "-encoding", "UTF-8", "-no-listener", "-Dlanguage=Java",
        });
        List<String> errors = new ArrayList<>();
        tool.addListener(new DefaultToolListener(tool) {
            @Override
            public void error(ANTLRMessage message) {
                errors.add(message.getMessageTemplate(false).render());
            }

            @Override
            public void warning(ANTLRMessage message) {}
        });

        Grammar main = null;
        Grammar lexical = null;
        for (int i = 0; i < files.size(); i++) {
            var syntax = tool.parseGrammar(files.get(i));
            if (!errors.isEmpty()) return "refused\t" + oneLine(errors.get(0));
            main = tool.createGrammar(syntax);
            main.fileName = files.get(i);
            // Only code generation writes the vocabulary that the next file reads.
            tool.process(main, !interpret || i + 1 < files.size());
            if (!errors.isEmpty()) return "refused\t" + oneLine(errors.get(0));
            if (main.isLexer()) lexical = main;
            if (main.implicitLexer != null) lexical = main.implicitLexer;
        }
        if (lexical == null) return "refused\tno lexer rules";

        ClassLoader classes = null;
        if (!interpret) {
            String failure = compile(scratch, Path.of(files.get(0)).resolveSibling("Java"));
            if (failure != null) return "refused\t" + oneLine(failure);
            classes = new URLClassLoader(new URL[] {scratch.toUri().toURL()});
        }
        CharStream empty = CharStreams.fromString("");
        lexer = interpret
                ? lexical.createLexerInterpreter(empty)
                : (Lexer) generated(classes, scratch, lexical)
                        .getConstructor(CharStream.class).newInstance(empty);
        lexer.removeErrorListeners();
        lexer.addErrorListener(new OnError(() -> lexerFailed = true));
        parser = null;
        if (start.isEmpty()) return "loaded\tfalse";

        if (main.getRule(start) == null) return "refused\tno rule " + start;
        startIndex = main.getRule(start).index;
        TokenStream tokens = new CommonTokenStream(lexer);
        parser = interpret
                ? main.createParserInterpreter(tokens)
                : (Parser) generated(classes, scratch, main)
                        .getConstructor(TokenStream.class).newInstance(tokens);
        startMethod = interpret ? null : ruleMethod(parser.getClass(), start);
        parser.removeErrorListeners();
        // Not BailErrorStrategy: it turns off sync(), and so some errors become early stops.
        parser.addErrorListener(new OnError(() -> {
            throw new Stop("parser-error");
        }));
        int references = parser.getATN().ruleToStopState[startIndex].getNumberOfTransitions();
        return "loaded\t" + (references > 0);
    }

    /** Returns javac's complaint, or null. A grammar's base classes are looked for in `bases`. */
    private static String compile(Path scratch, Path bases) throws Exception {
        List<String> arguments = new ArrayList<>(List.of(
                "-d", scratch.toString(), "-cp", System.getProperty("java.class.path"),
                "-sourcepath", bases.toString(),
                "-encoding", "UTF-8", "-g:none", "-proc:none", "-nowarn", "-Xmaxerrs", "1"));
        try (Stream<Path> paths = Files.list(scratch)) {
            paths.map(Path::toString).filter(it -> it.endsWith(".java")).forEach(arguments::add);
        }
        var log = new ByteArrayOutputStream();
        int status = ToolProvider.getSystemJavaCompiler()
                .run(null, log, log, arguments.toArray(String[]::new));
        return status == 0 ? null : log.toString().replace(scratch + "/", "");
    }

    /** Searches for the class, because a grammar's header may put it in any package. */
    private static Class<?> generated(ClassLoader classes, Path scratch, Grammar grammar)
            throws Exception {
        String file = grammar.getRecognizerName() + ".class";
        try (Stream<Path> paths = Files.walk(scratch)) {
            Path found = paths.filter(path -> path.endsWith(file)).findFirst().orElseThrow();
            String name = scratch.relativize(found).toString().replaceAll("\\.class$", "");
            return classes.loadClass(name.replaceAll("[/\\\\]", "."));
        }
    }

    private static Method ruleMethod(Class<?> parserClass, String rule) throws Exception {
        try {
            return parserClass.getDeclaredMethod(rule);
        } catch (NoSuchMethodException reserved) {
            // ANTLR appends an underscore to a rule that is named like a Java keyword.
            return parserClass.getDeclaredMethod(rule + "_");
        }
    }

    private String run(double seconds, Path file) throws Exception {
        lexer.setInputStream(CharStreams.fromPath(file));
        lexerFailed = false;
        BoundedTokens tokens = new BoundedTokens(lexer, seconds);
        try {
            tokens.fill();
            if (lexerFailed) return "lexer-error\t";
            if (parser == null) return "accepted\t" + describe(tokens.getTokens());
            parser.setTokenStream(tokens);
            ParserRuleContext tree = parse();
            String verdict = tokens.LA(1) == Token.EOF ? "accepted\t" : "stopped-early\t";
            return verdict + tree.toStringTree(parser);
        } catch (Stop stop) {
            return stop.getMessage() + "\t";
        } catch (EmptyStackException popModeTooOften) {
            return "lexer-error\t";
        }
    }

    private ParserRuleContext parse() throws Exception {
        if (parser instanceof ParserInterpreter interpreter) return interpreter.parse(startIndex);
        try {
            return (ParserRuleContext) startMethod.invoke(parser);
        } catch (InvocationTargetException wrapped) {
            if (wrapped.getCause() instanceof Stop stop) throw stop;
            throw wrapped;
        }
    }

    /** The tokens that a parser would see, with the fields of `umbel lex`, all on one line. */
    private String describe(List<Token> tokens) {
        StringJoiner fields = new StringJoiner("\t");
        for (Token token : tokens) {
            if (token.getType() == Token.EOF) continue;
            if (token.getChannel() != Token.DEFAULT_CHANNEL) continue;
            String name = lexer.getVocabulary().getSymbolicName(token.getType());
            fields.add(token.getLine() + ":" + (token.getCharPositionInLine() + 1));
            fields.add(name != null ? name : lexer.getVocabulary().getDisplayName(token.getType()));
            fields.add(Utils.escapeWhitespace(textOf(token), false));
        }
        return fields.toString();
    }

    /** ANTLR shows an empty token at the very end as {@code <EOF>}. */
    private static String textOf(Token token) {
        return token.getStopIndex() < token.getStartIndex() ? "" : token.getText();
    }

    private static String oneLine(String text) {
        return text.strip().replaceAll("\\s+", " ");
    }

    private String answer(String[] request) {
        boolean isLoad = request[0].equals("load");
        try {
            if (!isLoad) return run(Double.parseDouble(request[1]), Path.of(request[2]));
            List<String> files = Arrays.asList(request).subList(4, request.length);
            return load(request[1].equals("interpret"), Path.of(request[2]), request[3], files);
        } catch (Exception | StackOverflowError failure) {
            return (isLoad ? "refused\t" : "no-answer\t") + oneLine(failure.toString());
        }
    }

    public static void main(String[] arguments) {
        var replies = new PrintStream(
                new FileOutputStream(FileDescriptor.out), true, StandardCharsets.UTF_8);
        // Whatever a grammar's actions print must stay out of the replies.
        System.setOut(System.err);
        var requests = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        Oracle oracle = new Oracle();
        Runnable serve = () -> requests.lines()
                .forEach(line -> replies.print(oracle.answer(line.split("\t", -1)) + "\n"));
        // Generated parsers and toStringTree recurse on the depth of the input.
        new Thread(null, serve, "oracle", 1L << 29).start();
    }
}
