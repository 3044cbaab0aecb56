// Usage: peer CORPUS lex|tree. Prints the best time of a warm pass, and what it counted.

#include <chrono>
#include <fstream>

#include "SysYLexer.h"
#include "SysYParser.h"

static long count_nodes(antlr4::tree::ParseTree *node) {
    long count = 1;
    for (auto *child : node->children) count += count_nodes(child);
    return count;
}

int main(int, char **argv) {
    std::ifstream file(argv[1], std::ios::binary);
    std::vector<std::string> texts;
    for (std::string text; std::getline(file, text, '\0'); file.get()) texts.push_back(text);
    double best = 1e9;
    long count = 0;
    for (int pass = 0; pass < 3; pass++) {
        auto start = std::chrono::steady_clock::now();
        for (auto &text : texts) {
            antlr4::ANTLRInputStream input(text);
            SysYLexer lexer(&input);
            if (std::string(argv[2]) == "lex") {
                while (lexer.nextToken()->getType() != antlr4::Token::EOF) count += pass == 0;
                continue;
            }
            antlr4::CommonTokenStream tokens(&lexer);
            SysYParser parser(&tokens);
            parser.getInterpreter<antlr4::atn::ParserATNSimulator>()->setPredictionMode(antlr4::atn::PredictionMode::SLL);
            auto *tree = parser.compUnit();
            if (pass == 0) count += count_nodes(tree);
        }
        best = std::min(best, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    }
    std::cout << best << " " << count << "\n";
}
