//! What `umbel grammar` prints.

use crate::args::Common;
use crate::console::Console;
use crate::parsers::Parsers;
use crate::run::Stop;
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use umbel::{Conflict, Escape, Fork, Position};

const MAX_LISTED: usize = 12;

pub fn examine(common: &Common, console: &mut Console) -> Result<(), Stop> {
    let common =
        Common { grammar: [&common.grammar[..], &common.paths].concat(), ..common.clone() };
    if common.grammar.is_empty() == common.language.is_none() {
        return Err(Stop::Usage(
            "name either a grammar with -g or a language with -l; input goes after --profile"
                .into(),
        ));
    }
    let report = Parsers::new(&common)?.get(common.language)?.grammar().report()?;
    let out = &mut console.out;
    if let Some(start) = &report.start {
        write_line(
            &format!("start rule    {start}; --start names another"),
            Escape::Controls,
            out,
        )?;
    }
    for (name, count) in report.sizes.iter().chain([&("conflicts", report.conflicts.len())]) {
        writeln!(out, "{name:<14}{count:>9}")?;
    }
    for line in report.conflicts.iter().flat_map(lines_of) {
        write_line(&line, Escape::Controls, out)?;
    }
    Ok(report
        .warnings
        .iter()
        .try_for_each(|warning| writeln!(out, "\n{}", warning.render(false)))?)
}

fn lines_of(conflict: &Conflict) -> Vec<String> {
    let verdict = if conflict.is_ambiguity() { "ambiguity" } else { "conflict" };
    let (listed, rest) = conflict.tokens.split_at(conflict.tokens.len().min(MAX_LISTED));
    let more = if rest.is_empty() { String::new() } else { format!(" and {} more", rest.len()) };
    let mut lines = vec![
        String::new(),
        format!("{verdict} in {}, before {}{more}", conflict.rules.join(" and "), listed.join(" ")),
    ];
    for (index, choice) in conflict.choices.iter().enumerate() {
        lines.push(format!("  {choice}"));
        if let Some(example) = conflict.examples.get(index) {
            lines.push(format!("    example:     {}", example.input));
            lines.push(format!("    derivation:  {}", example.derivation));
        }
    }
    lines.extend(
        conflict.examples.is_empty().then(|| "  no input was found that needs both".into()),
    );
    lines
}

fn write_line(line: &str, escape: Escape, out: &mut impl Write) -> io::Result<()> {
    escape.write(out, line.as_bytes())?;
    out.write_all(b"\n")
}

/// The forks of all files by their choices, each with the file of its longest stretch.
#[derive(Default)]
pub struct Profile(BTreeMap<Vec<String>, (Fork, PathBuf)>);

impl Profile {
    pub fn add(&mut self, path: &Path, forks: &[Fork]) {
        for fork in forks {
            let Some((sum, longest_path)) = self.0.get_mut(&fork.choices) else {
                self.0.insert(fork.choices.clone(), (fork.clone(), path.into()));
                continue;
            };
            sum.count += fork.count;
            sum.tokens += fork.tokens;
            if fork.longest.1 > sum.longest.1 {
                (sum.longest, *longest_path) = (fork.longest, path.into());
            }
        }
    }

    pub fn write(self, escape: Escape, out: &mut impl Write) -> io::Result<()> {
        if self.0.is_empty() {
            return writeln!(out, "the parser never forks on this input");
        }
        let mut forks: Vec<_> = self.0.into_values().collect();
        forks.sort_by_key(|(fork, _)| Reverse(fork.tokens));
        writeln!(out, "{:>10}{:>10}  rules", "tokens", "forks")?;
        for (
            Fork {
                rules, choices, count, tokens, longest: (Position { line, column }, len), ..
            },
            path,
        ) in forks
        {
            write_line(&format!("{tokens:>10}{count:>10}  {}", rules.join(", ")), escape, out)?;
            let longest = format!("longest: {len} tokens, at {}:{line}:{column}", path.display());
            for detail in choices.iter().chain([&longest]) {
                write_line(&format!("{:24}{detail}", ""), escape, out)?;
            }
        }
        Ok(())
    }
}
