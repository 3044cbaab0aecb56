import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.List;
import org.antlr.v4.runtime.*;
import org.antlr.v4.runtime.atn.PredictionMode;
import org.antlr.v4.runtime.misc.ParseCancellationException;
import org.antlr.v4.runtime.tree.ParseTree;

/**
 * Sorts and times texts with a parser that ANTLR generated.
 *
 * <p>Arguments: LEXER PARSER RULE CORPUS SECONDS, then {@code sort}, {@code feature NAME} or the
 * modes to time. In the corpus, two zero bytes end each text.
 */
public final class SpeedPeer {
    private enum Mode { SLL, LL, SLL_THEN_LL }

    // The sample is what a first, untimed pass covers in this share of the budget. That pass fills
    // ANTLR's caches, which makes SLL much faster afterwards, but full LL's predictions are not kept.
    private static final double SLL_SHARE = 0.7;
    private static final double LL_SHARE = 0.3;
    private static final int MIN_PASSES = 2;

    private final Lexer lexer;
    private final Parser parser;
    private final Method rule;
    private final CommonTokenStream tokens;
    private boolean lexerFailed;
    /** Keeps the compiler from leaving work out. */
    private volatile Object kept;

    private SpeedPeer(String lexerName, String parserName, String ruleName) throws Exception {
        lexer = (Lexer) Class.forName(lexerName).getConstructor(CharStream.class)
            .newInstance(CharStreams.fromString(""));
        lexer.removeErrorListeners();
        lexer.addErrorListener(new BaseErrorListener() {
            @Override
            public void syntaxError(Recognizer<?, ?> recognizer, Object symbol, int line,
                                    int column, String message, RecognitionException cause) {
                lexerFailed = true;
            }
        });
        tokens = new CommonTokenStream(lexer);
        parser = (Parser) Class.forName(parserName).getConstructor(TokenStream.class)
            .newInstance(tokens);
        parser.removeErrorListeners();
        parser.setErrorHandler(new BailErrorStrategy());
        rule = parser.getClass().getMethod(ruleName);
    }

    /** The tree of the whole text, or null. */
    private ParseTree parse(String text, Mode mode) throws Exception {
        lexerFailed = false;
        lexer.setInputStream(CharStreams.fromString(text));
        tokens.setTokenSource(lexer);
        ParseTree tree = attempt(mode == Mode.LL ? PredictionMode.LL : PredictionMode.SLL);
        if (tree == null && mode == Mode.SLL_THEN_LL && !lexerFailed) {
            tree = attempt(PredictionMode.LL);
        }
        return tree;
    }

    private ParseTree attempt(PredictionMode prediction) throws Exception {
        parser.reset();
        parser.getInterpreter().setPredictionMode(prediction);
        try {
            ParseTree tree = (ParseTree) rule.invoke(parser);
            return tokens.LA(1) == Token.EOF && !lexerFailed ? tree : null;
        } catch (InvocationTargetException thrown) {
            if (thrown.getCause() instanceof ParseCancellationException) {
                return null;
            }
            throw thrown;
        }
    }

    /** Prints `sll`, `ll` or `rejected` for each text, or `untried` once LL has used the budget. */
    private void sort(List<String> texts, double budget) throws Exception {
        for (String text : texts) {
            if (parse(text, Mode.SLL) != null) {
                System.out.println("sll");
            } else if (budget <= 0) {
                System.out.println("untried");
            } else {
                long started = System.nanoTime();
                System.out.println(parse(text, Mode.LL) != null ? "ll" : "rejected");
                budget -= secondsSince(started);
            }
        }
    }

    /** Prints `MODE TEXTS NODES SECONDS` for each mode's best pass over the first TEXTS texts. */
    private void time(List<String> texts, double budget, List<Mode> modes) throws Exception {
        long started = System.nanoTime();
        double share = modes.get(0) == Mode.SLL ? SLL_SHARE : LL_SHARE;
        int nTexts = 0;
        long nNodes = 0;
        do {
            nNodes += countNodes(parse(texts.get(nTexts++), modes.get(0)));
        } while (nTexts < texts.size() && secondsSince(started) < budget * share);
        List<String> sample = texts.subList(0, nTexts);

        // The modes take turns, so that each gains as much from the JIT compiler.
        double[] best = new double[modes.size()];
        for (int pass = 0; pass < MIN_PASSES || secondsSince(started) < budget; pass++) {
            for (int i = 0; i < best.length; i++) {
                double seconds = pass(sample, modes.get(i));
                best[i] = pass == 0 ? seconds : Math.min(best[i], seconds);
            }
        }
        for (int i = 0; i < best.length; i++) {
            System.out.println(modes.get(i) + " " + nTexts + " " + nNodes + " " + best[i]);
        }
    }

    private double pass(List<String> texts, Mode mode) throws Exception {
        long started = System.nanoTime();
        for (String text : texts) {
            if (parse(text, mode) == null) {
                throw new IllegalStateException("a text is rejected in mode " + mode);
            }
        }
        return secondsSince(started);
    }

    /** Prints the seconds of the best pass. */
    private void timeFeature(List<String> texts, double budget, String feature) throws Exception {
        parser.setBuildParseTree(!feature.equals("check"));
        long started = System.nanoTime();
        double best = Double.POSITIVE_INFINITY;
        do {
            long start = System.nanoTime();
            for (String text : texts) {
                kept = apply(feature, text);
            }
            best = Math.min(best, secondsSince(start));
        } while (secondsSince(started) < budget);
        System.out.println(best);
    }

    private Object apply(String feature, String text) throws Exception {
        if (feature.equals("lex") || feature.equals("recovery")) {
            lexer.setInputStream(CharStreams.fromString(text));
            tokens.setTokenSource(lexer);
            tokens.fill();
            if (feature.equals("lex")) {
                return tokens;
            }
            parser.setErrorHandler(new DefaultErrorStrategy());
            return attempt(PredictionMode.SLL);
        }
        ParseTree tree = parse(text, Mode.SLL_THEN_LL);
        if (feature.equals("lisp")) {
            return tree.toStringTree(parser);
        }
        return feature.equals("walk") ? countNodes(tree) : tree;
    }

    private static long countNodes(ParseTree root) {
        ArrayDeque<ParseTree> pending = new ArrayDeque<>(List.of(root));
        long nNodes = 0;
        for (; !pending.isEmpty(); nNodes++) {
            ParseTree node = pending.pop();
            for (int i = 0; i < node.getChildCount(); i++) {
                pending.push(node.getChild(i));
            }
        }
        return nNodes;
    }

    private static double secondsSince(long started) {
        return (System.nanoTime() - started) / 1e9;
    }

    private static List<String> readCorpus(String path) throws IOException {
        String corpus = new String(Files.readAllBytes(Path.of(path)), StandardCharsets.UTF_8);
        List<String> pieces = List.of(corpus.split("\0\0", -1));
        return pieces.subList(0, pieces.size() - 1);
    }

    public static void main(String[] args) throws Exception {
        SpeedPeer peer = new SpeedPeer(args[0], args[1], args[2]);
        List<String> texts = readCorpus(args[3]);
        double budget = Double.parseDouble(args[4]);
        List<String> words = List.of(args).subList(5, args.length);
        if (words.equals(List.of("sort"))) {
            peer.sort(texts, budget);
        } else if (words.get(0).equals("feature")) {
            peer.timeFeature(texts, budget, words.get(1));
        } else {
            peer.time(texts, budget, words.stream().map(Mode::valueOf).toList());
        }
    }
}
