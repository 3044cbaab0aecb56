import java.nio.file.Files;
import java.nio.file.Path;
import org.antlr.v4.runtime.*;
import org.antlr.v4.runtime.atn.PredictionMode;
import org.antlr.v4.runtime.tree.ParseTree;

/** Usage: Peer CORPUS lex|tree. Prints the best time of a warm pass, and what it counted. */
public class Peer {
    static long count(ParseTree node) {
        long count = 1;
        for (int index = 0; index < node.getChildCount(); index++) count += count(node.getChild(index));
        return count;
    }

    public static void main(String[] args) throws Exception {
        String[] texts = Files.readString(Path.of(args[0])).split("\0\0");
        SysYLexer lexer = new SysYLexer(null);
        SysYParser parser = new SysYParser(null);
        parser.setErrorHandler(new BailErrorStrategy());
        parser.getInterpreter().setPredictionMode(PredictionMode.SLL);
        long best = Long.MAX_VALUE, count = 0;
        for (int pass = 0; pass < 8; pass++) {
            long start = System.nanoTime();
            for (String text : texts) {
                lexer.setInputStream(CharStreams.fromString(text));
                if (args[1].equals("lex")) {
                    while (lexer.nextToken().getType() != Token.EOF) if (pass == 0) count++;
                } else {
                    parser.setTokenStream(new CommonTokenStream(lexer));
                    ParseTree tree = parser.compUnit();
                    if (pass == 0) count += count(tree);
                }
            }
            best = Math.min(best, System.nanoTime() - start);
        }
        System.out.println(best / 1e9 + " " + count);
    }
}
