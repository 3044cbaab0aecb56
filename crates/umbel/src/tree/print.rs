//! Writes a subtree as an outline, as ANTLR's s-expression, or as JSON.

use super::walk::for_each_child;
use super::{Node, Tree};
use crate::Position;
use std::io::{self, Write};
use std::ops::Range;
use umbel_engine::tables::EOF;
use umbel_engine::tree::{Chain, Slot};

/// Its ends are what follows a leaf of an s-expression.
const CLOSINGS: &[u8] = b"))))))))))))))))))))))))))))))) ";

/// Which characters of a token's text are spelled out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Escape {
    /// Tab, newline and carriage return, as `\t`, `\n` and `\r`. This is what ANTLR does.
    Whitespace,
    /// Every other control character too, so that a terminal obeys none.
    Controls,
}

impl Escape {
    /// Writes `bytes` with those characters spelled out, and U+FFFD for what is not UTF-8.
    #[inline]
    pub fn write(self, out: &mut impl Write, bytes: &[u8]) -> io::Result<()> {
        write_escaped(out, bytes, self)
    }
}

#[inline]
fn write_escaped(out: &mut impl Write, bytes: &[u8], escape: Escape) -> io::Result<()> {
    if bytes.iter().all(|byte| (b' '..=b'~').contains(byte)) {
        return out.write_all(bytes);
    }
    for c in String::from_utf8_lossy(bytes).chars() {
        if matches!(c, '\t' | '\n' | '\r') || (escape == Escape::Controls && c.is_control()) {
            write!(out, "{}", c.escape_debug())?;
        } else {
            out.write_all(c.encode_utf8(&mut [0; 4]).as_bytes())?;
        }
    }
    Ok(())
}

fn write_json_string(out: &mut impl Write, bytes: &[u8]) -> io::Result<()> {
    Ok(serde_json::to_writer(out, &String::from_utf8_lossy(bytes))?)
}

#[inline]
fn write_place(out: &mut impl Write, span: &Range<usize>, position: Position) -> io::Result<()> {
    let numbers = [
        (",\"start\":", span.start as u32),
        (",\"end\":", span.end as u32),
        (",\"line\":", position.line),
        (",\"column\":", position.column),
    ];
    numbers.into_iter().try_for_each(|(key, value)| {
        out.write_all(key.as_bytes())?;
        out.write_all(itoa::Buffer::new().format(value).as_bytes())
    })
}

fn write_extras(out: &mut impl Write, tree: &Tree) -> io::Result<()> {
    out.write_all(b",\"extras\":[")?;
    for (index, extra) in tree.extras().into_iter().enumerate() {
        out.write_all(if index == 0 { b"{\"kind\":" } else { b",{\"kind\":" })?;
        serde_json::to_writer(&mut *out, extra.kind)?;
        write_place(out, &extra.span, extra.position)?;
        out.write_all(b",\"text\":")?;
        write_json_string(out, extra.bytes)?;
        out.write_all(b"}")?;
    }
    out.write_all(b"]")
}

impl Node<'_> {
    /// Writes the subtree as an outline, with a line for each node.
    ///
    /// ```
    /// let tree = umbel::Parser::new(&umbel::Grammar::bundled("json")?).parse("7")?;
    /// let mut out = Vec::new();
    /// tree.root().write_outline(&mut out, umbel::Escape::Whitespace).unwrap();
    /// assert_eq!(out, b"document\n|-- value\n|   `-- Number: 7\n`-- EOF:\n");
    /// # Ok::<(), umbel::Error>(())
    /// ```
    pub fn write_outline(&self, out: &mut impl Write, escape: Escape) -> io::Result<()> {
        let (mut walk, mut margin) = (self.walk(), Vec::new());
        while let Some(node) = walk.next() {
            if walk.depth() > 0 {
                margin.truncate(4 * (walk.depth() - 1));
                out.write_all(&margin)?;
                let (branch, below) =
                    if walk.has_next_sibling() { (b"|-- ", b"|   ") } else { (b"`-- ", b"    ") };
                out.write_all(branch)?;
                margin.extend(below);
            }
            out.write_all(node.kind().as_bytes())?;
            if node.is_eof() {
                out.write_all(b":")?;
            } else if node.is_missing() {
                out.write_all(b": <missing>")?;
            } else if node.is_token() {
                out.write_all(b": ")?;
                write_escaped(out, node.bytes(), escape)?;
            }
            out.write_all(b"\n")?;
        }
        Ok(())
    }

    /// Writes the subtree as ANTLR's `toStringTree` does, with no line end.
    pub fn write_lisp(&self, out: &mut impl Write, escape: Escape) -> io::Result<()> {
        let (entries, grammar, text) =
            (self.tree.entries(), self.tree.grammar(), self.tree.source());
        // The chains to come, next last, each with the number of brackets that close after it.
        let (mut pending, mut unfinished) =
            (vec![(Chain::from(&entries, self.handle), 0)], Vec::new());
        while let Some((chain, n_closing)) = pending.pop() {
            let Some((&lowest, above)) = chain.symbols.split_last() else { continue };
            let (n_pending, mut n_closing) = (pending.len(), n_closing + above.len());
            above.iter().try_for_each(|&symbol| out.write_all(grammar.opening(symbol)))?;
            if lowest != 0 {
                for_each_child(&entries, chain.entry, &mut unfinished, |child| {
                    pending.push((child, 0))
                });
                if let Some(last_child) = pending.get_mut(n_pending) {
                    last_child.1 = n_closing + 1;
                    out.write_all(grammar.opening(lowest))?;
                    continue;
                }
                out.write_all(grammar.name(lowest).as_bytes())?;
            } else if chain.stored == EOF {
                out.write_all(b"<EOF>")?;
            } else if entries.codes[chain.entry as usize]
                == entries.tables.missing_code(chain.stored)
            {
                write!(out, "<missing {}>", grammar.spelling(chain.stored))?;
            } else {
                let span = entries.token_span(chain.entry);
                // ANTLR shows any token at the very end as it does the end itself.
                let is_at_end = span.start == text.len() && entries.tables.shape.is_bison == 0;
                write_escaped(out, if is_at_end { b"<EOF>" } else { &text[span] }, escape)?;
            }
            while n_closing >= CLOSINGS.len() {
                out.write_all(&CLOSINGS[..CLOSINGS.len() - 1])?;
                n_closing -= CLOSINGS.len() - 1;
            }
            out.write_all(
                &CLOSINGS[CLOSINGS.len() - 1 - n_closing
                    ..CLOSINGS.len() - usize::from(pending.is_empty())],
            )?;
        }
        Ok(())
    }

    /// Writes the subtree as one JSON object, with no line end. A node has `kind`, `start`, `end`,
    /// `line` and `column`, and then `text` if it is a token or `children` if it is a rule. Where the
    /// grammar has labels, `label` is that of its alternative and `field` that of its element.
    pub fn write_json(&self, out: &mut impl Write) -> io::Result<()> {
        let (text, mut walk) = (self.tree.source(), self.walk());
        let grammar = self.tree.stretch.grammar();
        // The children still to come of nodes that have labels, next last.
        let mut slots = Vec::new();
        while let Some(node) = walk.next() {
            let field = slots.pop_if(|slot: &mut Slot| slot.node() == node.handle).map(Slot::label);
            let label = node.labels(&mut slots);
            let (span, position) = walk.place();
            out.write_all(b"{\"kind\":")?;
            serde_json::to_writer(&mut *out, node.kind())?;
            for (key, name) in [(",\"label\":", label), (",\"field\":", field)] {
                if let Some(name) = name.and_then(|name| grammar.label(name)) {
                    out.write_all(key.as_bytes())?;
                    serde_json::to_writer(&mut *out, name)?;
                }
            }
            write_place(out, &span, position)?;
            if walk.depth() == 0
                && !grammar.tables().token_hooks.is_empty()
                && node == self.tree.root()
            {
                write_extras(out, self.tree)?;
            }
            if node.is_token() {
                out.write_all(if node.is_missing() {
                    b",\"missing\":true,\"text\":"
                } else {
                    b",\"text\":"
                })?;
                write_json_string(out, &text[span])?;
                out.write_all(b"}")?;
            } else {
                out.write_all(b",\"children\":[")?;
            }
            (usize::from(node.is_token())..walk.n_closing())
                .try_for_each(|_| out.write_all(b"]}"))?;
            if (1..=walk.depth()).contains(&walk.n_closing()) {
                out.write_all(b",")?;
            }
        }
        Ok(())
    }
}
