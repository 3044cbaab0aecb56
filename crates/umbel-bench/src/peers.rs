//! Builds and runs the peers, whose sources are in `peers/`.
//!
//! A peer is a program that takes a corpus file and the name of a work. In the corpus, each text
//! ends with two zero bytes. The peer prints the seconds of its best pass, and what it counted.

use crate::Args;
use crate::lexers::Lexer;
use crate::measure::{Timing, Work};
use anyhow::{Context, Result, ensure};
use std::path::{Path, PathBuf};
use std::process::Command;
use umbel::Language;

#[derive(Clone, Copy)]
pub struct Peer<'a> {
    pub name: &'static str,
    /// With spaces between.
    languages: &'static str,
    works: &'static [Work],
    /// A shell script that builds it in the current folder, and one that runs it there.
    build: &'static str,
    run: &'static str,
    /// It is timed on one part in this many of the corpus.
    pub slowness: usize,
    pub takes_one_file: bool,
    pub has_same_tree: bool,
    args: &'a Args,
}

fn all(args: &Args) -> [Peer<'_>; 14] {
    let antlr = Peer {
        name: "ANTLR Java",
        languages: "sysy",
        works: &[Work::Lex, Work::Tree],
        build: r#"java -jar "$ANTLR_JAR" -Xexact-output-dir -o . "$GRAMMAR" && javac -cp "$ANTLR_JAR" -d . *.java "$PEERS/antlr/Peer.java""#,
        run: r#"java -XX:+UseSerialGC -XX:+AlwaysPreTouch -Xms4g -Xmn3g -Xss64m -cp "$ANTLR_JAR:." Peer"#,
        slowness: 1,
        takes_one_file: false,
        has_same_tree: true,
        args,
    };
    let bison = Peer {
        name: "`flex -Cf` + Bison",
        works: &[Work::Lex, Work::Tree, Work::Visit],
        build: r#"flex -Cf -o lexer.c "$PEERS/bison/sysy.l" && bison -o parser.c "$PEERS/bison/sysy.y" && cc -O2 -I "$PEERS/bison" -o peer parser.c"#,
        run: "./peer",
        takes_one_file: true,
        ..antlr
    };
    let rust = Peer {
        build: r#"cargo build --quiet --release --manifest-path "$PEERS/rust/Cargo.toml" --target-dir ../rust"#,
        ..antlr
    };
    [
        bison,
        Peer {
            name: "The same with `%glr-parser`",
            works: &[Work::Tree],
            build: r#"flex -Cf -o lexer.c "$PEERS/bison/sysy.l" && (echo %glr-parser; cat "$PEERS/bison/sysy.y") >glr.y &&
                      bison -o parser.c glr.y && cc -O2 -I "$PEERS/bison" -o peer parser.c"#,
            ..bison
        },
        Peer {
            name: "logos",
            works: &[Work::Lex],
            run: "../rust/release/peer logos",
            takes_one_file: true,
            ..rust
        },
        antlr,
        Peer {
            name: "antlr-rust-runtime",
            build: r#"(test -x ../tools/bin/antlr4-rust-gen || cargo install --quiet --locked --debug --root ../tools antlr-rust-codegen@0.34.0) &&
                      ../tools/bin/antlr4-rust-gen "$GRAMMAR" --out-dir . &&
                      GENERATED="$PWD" cargo build --quiet --release --manifest-path "$PEERS/rust/Cargo.toml" --features antlr --target-dir ."#,
            run: "release/peer antlr",
            ..antlr
        },
        Peer {
            name: "tree-sitter-c",
            works: &[Work::Tree],
            run: "../rust/release/peer tree-sitter",
            has_same_tree: false,
            ..rust
        },
        Peer {
            name: "logos",
            languages: "cuda",
            works: &[Work::Lex],
            run: "../rust/release/peer logos-cuda",
            ..rust
        },
        Peer {
            name: "logos",
            languages: "json mlir mlir-2018 rna",
            works: &[Work::Lex],
            build: r#"GENERATED="$PWD" cargo build --quiet --release --manifest-path "$PEERS/rust/Cargo.toml" --features generated-tokens --target-dir ../rust && cp ../rust/release/peer ."#,
            run: "./peer logos-generated",
            ..rust
        },
        Peer {
            name: "`flex -Cf`",
            languages: "cuda json mlir mlir-2018 rna",
            works: &[Work::Lex],
            build: r#"flex -Cf -o lexer.c tokens.l && cc -O2 -I "$PEERS/bison" -o peer lexer.c"#,
            ..bison
        },
        Peer {
            name: "tree-sitter-cuda",
            languages: "cuda",
            works: &[Work::Tree, Work::Query],
            run: "../rust/release/peer tree-sitter-cuda",
            has_same_tree: false,
            ..rust
        },
        Peer {
            name: "tree-sitter-mlir",
            languages: "mlir",
            works: &[Work::Tree],
            run: "../rust/release/peer tree-sitter-mlir",
            has_same_tree: false,
            ..rust
        },
        Peer {
            name: "mlir-opt",
            languages: "mlir",
            works: &[Work::Tree],
            build: "mlir-opt-22 --version",
            run: r#"python3 "$PEERS/mlir_opt.py""#,
            has_same_tree: false,
            ..antlr
        },
        Peer {
            name: "ANTLR C++",
            build: r#"java -jar "$ANTLR_JAR" -Dlanguage=Cpp -no-listener -Xexact-output-dir -o . "$GRAMMAR" &&
                      c++ -O2 -std=c++17 -I . -I "$ANTLR_CPP/include/antlr4-runtime" -o peer SysY*.cpp "$PEERS/antlr/peer.cpp" \
                          -L "$ANTLR_CPP/lib" -Wl,-rpath,"$ANTLR_CPP/lib" -lantlr4-runtime"#,
            run: "./peer",
            ..antlr
        },
        Peer {
            name: "ANTLR Python",
            build: r#"python3 -c 'import antlr4' && java -jar "$ANTLR_JAR" -Dlanguage=Python3 -Xexact-output-dir -o . "$GRAMMAR" &&
                      cp "$PEERS/antlr/peer.py" ."#,
            run: "python3 peer.py",
            slowness: 40,
            ..antlr
        },
    ]
}

/// The chosen peers that can be built here.
pub fn build(args: &Args) -> Vec<Peer<'_>> {
    let is_built = |peer: &Peer| {
        let result = peer.write_lexers().and_then(|()| peer.shell(peer.build));
        result.inspect_err(|error| eprintln!("{} is left out: {error:#}", peer.name)).is_ok()
    };
    let is_chosen = |peer: &Peer| {
        peer.languages.split(' ').any(|it| it == args.language)
            && peer.name.contains(&args.peers)
            && peer.works.iter().any(|it| args.has_case(it.name()))
    };
    all(args).into_iter().filter(is_chosen).filter(is_built).collect()
}

impl Peer<'_> {
    fn folder(&self) -> Result<PathBuf> {
        let name: String = self.name.chars().filter(char::is_ascii_alphanumeric).collect();
        let folder = std::env::current_exe()?.with_file_name("peers").join(name);
        std::fs::create_dir_all(&folder)?;
        Ok(folder)
    }

    fn write_lexers(&self) -> Result<()> {
        let lexer =
            Lexer::of(Language::named(&self.args.language).context("there is no such language")?)?;
        std::fs::write(self.folder()?.join("tokens.l"), lexer.for_flex()?)?;
        Ok(std::fs::write(self.folder()?.join("tokens.rs"), lexer.for_logos()?)?)
    }

    fn shell(&self, script: &str) -> Result<String> {
        let home = Path::new(env!("CARGO_MANIFEST_DIR"));
        let mut command = Command::new("sh");
        command.args(["-uc", script]).current_dir(self.folder()?);
        command
            .env("PEERS", home.join("peers"))
            .env("GRAMMAR", home.join("../umbel/grammars/SysY.g4"));
        for (name, path) in
            [("ANTLR_JAR", &self.args.antlr_jar), ("ANTLR_CPP", &self.args.antlr_cpp)]
        {
            if let Some(path) = path {
                command.env(name, std::path::absolute(path)?);
            }
        }
        let output = command.output()?;
        ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr).trim());
        Ok(String::from_utf8(output.stdout)?)
    }

    /// `None` if the peer does not do this work.
    pub fn time(&self, texts: &[&[u8]], work: Work) -> Result<Option<Timing>> {
        if !self.works.contains(&work) {
            return Ok(None);
        }
        std::fs::write(self.folder()?.join("corpus"), [texts, &[&[]]].concat().join(&[0, 0][..]))?;
        let output =
            self.shell(&format!("{} corpus {}", self.run, work.name())).context(self.name)?;
        let mut fields = output.split_whitespace();
        let (seconds, count) =
            fields.next().zip(fields.next()).context("a peer printed too little")?;
        Ok(Some(Timing { seconds: seconds.parse()?, count: count.parse()? }))
    }
}
