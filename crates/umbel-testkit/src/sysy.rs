//! Random SysY programs, with about the mix of constructs that contest programs have.

use crate::{Rng, pick};

const WORDS: [&str; 24] = [
    "sum", "len", "arr", "index", "result", "tmp", "count", "left", "right", "mid", "value",
    "size", "pos", "head", "next", "ans", "key", "matrix", "buffer", "flag", "max", "low", "high",
    "step",
];
const CALLS: [&str; 6] = ["putint", "putch", "getint", "getch", "putarray", "starttime"];

/// A valid program of a few hundred bytes to a few thousand.
pub fn sysy_program(rng: &mut Rng) -> String {
    let indent = pick(rng, &["    ", "    ", "  ", "\t"]);
    let mut writer = Writer { rng, text: String::new(), indent };
    for _ in 0..writer.rng.u8(..4) {
        writer.declaration();
        writer.put("\n");
    }
    for _ in 0..writer.few(5) {
        writer.function();
    }
    writer.text
}

struct Writer<'a> {
    rng: &'a mut Rng,
    text: String,
    indent: &'static str,
}

impl Writer<'_> {
    fn put(&mut self, text: &str) {
        self.text += text;
    }

    fn put_one(&mut self, texts: &[&str]) {
        self.text += pick(self.rng, texts);
    }

    fn chance(&mut self, percent: u8) -> bool {
        self.rng.u8(..100) < percent
    }

    /// From 1 to `most`, mostly small.
    fn few(&mut self, most: usize) -> usize {
        self.rng.usize(1..=most).min(self.rng.usize(1..=most))
    }

    fn list(&mut self, len: usize, item: impl Fn(&mut Self)) {
        for index in 0..len {
            self.put(if index > 0 { ", " } else { "" });
            item(self);
        }
    }

    fn name(&mut self) {
        if self.chance(45) {
            let letter = self.rng.lowercase();
            self.text.push(letter);
        } else {
            self.put_one(&WORDS);
        }
        match self.rng.u8(..20) {
            0..3 => self.text += &self.rng.u8(..100).to_string(),
            3 | 4 => self.text += &format!("_{}", pick(self.rng, &WORDS)),
            _ => {}
        }
    }

    fn number(&mut self) {
        self.text += &match self.rng.u8(..50) {
            0 => format!("0x{:x}", self.rng.u16(..)),
            1 => format!("{}.{}e-{}", self.rng.u8(..10), self.rng.u16(..), self.rng.u8(..9)),
            2 => format!("{}.{}", self.rng.u8(..), self.rng.u8(..)),
            3..8 => self.rng.u32(..100_000).to_string(),
            8..20 => self.rng.u8(..100).to_string(),
            _ => self.rng.u8(..3).to_string(),
        };
    }

    fn place(&mut self, depth: usize) {
        self.name();
        while depth < 3 && self.chance(18) {
            self.put("[");
            self.expression(depth + 2);
            self.put("]");
        }
    }

    fn call(&mut self, depth: usize) {
        if self.chance(50) {
            self.put_one(&CALLS)
        } else {
            self.name()
        }
        self.put("(");
        let len = self.few(6) - usize::from(self.chance(30));
        self.list(len, |this| this.expression(depth + 2));
        self.put(")");
    }

    fn expression(&mut self, depth: usize) {
        loop {
            match self.rng.u8(..100) {
                0..6 if depth < 4 => {
                    self.put("(");
                    self.expression(depth + 1);
                    self.put(")");
                }
                6..11 if depth < 3 => self.call(depth),
                11..13 => {
                    self.put_one(&["-", "-", "!"]);
                    continue;
                }
                13..45 => self.number(),
                _ => self.place(depth),
            }
            if !self.chance(if depth < 2 { 38 } else { 15 }) {
                return;
            }
            self.put_one(&[" + ", " + ", " + ", " - ", " - ", " * ", " * ", " / ", " % ", "+"]);
        }
    }

    fn condition(&mut self) {
        self.put(" (");
        loop {
            self.expression(2);
            if self.chance(88) {
                self.put_one(&[" < ", " < ", " < ", " == ", " == ", " > ", " != ", " <= ", " >= "]);
                self.expression(2);
            }
            if !self.chance(15) {
                return self.put(")");
            }
            self.put_one(&[" && ", " && ", " || "]);
        }
    }

    fn initializer(&mut self, depth: usize) {
        if depth == 0 {
            return self.expression(2);
        }
        self.put("{");
        let len = self.few(8) - usize::from(self.chance(15));
        self.list(len, |this| this.initializer(depth - 1));
        self.put("}");
    }

    fn declaration(&mut self) {
        let is_constant = self.chance(10);
        self.put(if is_constant { "const " } else { "" });
        self.put_one(&["int ", "int ", "int ", "int ", "int ", "float "]);
        let len = if self.chance(15) { self.few(6) } else { 1 };
        self.list(len, |this| {
            this.name();
            let n_dimensions = if this.chance(18) { this.few(2) } else { 0 };
            for _ in 0..n_dimensions {
                this.put("[");
                this.number();
                this.put("]");
            }
            if is_constant || this.chance(45) {
                this.put(" = ");
                this.initializer(n_dimensions);
            }
        });
        self.put(";");
    }

    fn new_line(&mut self, depth: usize) {
        self.put("\n");
        self.text += &self.indent.repeat(depth);
    }

    fn comment(&mut self, depth: usize) {
        let is_block = self.chance(20);
        self.put(if is_block { "/*" } else { "//" });
        for _ in 0..self.few(12) {
            if is_block && self.chance(20) {
                self.new_line(depth);
            }
            self.put(" ");
            self.put_one(&[
                "the",
                "sort",
                "return x;",
                "if (a)",
                "by",
                "test",
                "数组",
                "each",
                "of",
                "{",
            ]);
        }
        self.put(if is_block { " */" } else { "" });
    }

    fn block(&mut self, depth: usize) {
        self.put("{");
        for _ in 0..self.few(if depth == 0 { 16 } else { 5 }) {
            self.new_line(depth + 1);
            match self.rng.u8(..100) {
                0..5 => self.comment(depth + 1),
                5..15 => self.declaration(),
                15..27 if depth == 0 => self.declaration(),
                _ => self.statement(depth + 1),
            }
        }
        self.new_line(depth);
        self.put("}");
    }

    fn body(&mut self, depth: usize) {
        if self.chance(75) {
            self.put(" ");
            self.block(depth);
        } else {
            self.new_line(depth + 1);
            self.statement(depth + 1);
        }
    }

    fn statement(&mut self, depth: usize) {
        match self.rng.u8(..100) {
            0..15 if depth < 5 => {
                self.put("if");
                self.condition();
                self.body(depth);
                if self.chance(30) {
                    self.put(" else");
                    self.body(depth);
                }
                return;
            }
            15..27 if depth < 4 => {
                self.put("while");
                self.condition();
                return self.body(depth);
            }
            27..37 => {
                self.put("return ");
                self.expression(1);
            }
            37..39 => self.put_one(&["break", "continue", "return", ""]),
            39..53 => self.call(0),
            _ => {
                self.place(0);
                self.put(" = ");
                self.expression(0);
            }
        }
        self.put(";");
    }

    fn function(&mut self) {
        self.put_one(&["\nint ", "\nint ", "\nint ", "\nvoid ", "\nfloat "]);
        self.name();
        self.put("(");
        let len = self.few(6) - 1;
        self.list(len, |this| {
            this.put("int ");
            this.name();
            this.put_one(&["", "", "", "", "[]", "[][8]"]);
        });
        self.put(") ");
        self.block(0);
        self.put("\n");
    }
}
