//! Builds the tables of the bundled languages, and the list that `language.rs` includes.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use umbel_grammar::Source;

/// Each language's name, grammar file and extensions.
const LANGUAGES: [(&str, &str, &[&str]); 3] =
    [("sysy", "SysY.g4", &["sy"]), ("json", "Json.g4", &["json"]), ("rna", "rna.y", &["rna"])];

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=grammars");
    // This program holds the grammar readers and the table builder, so it changes whenever they do.
    let digest = xxhash_rust::xxh3::xxh3_64(&std::fs::read(std::env::current_exe()?)?);
    println!("cargo::rustc-env=BUILDER_DIGEST={digest:x}");
    let out_dir = PathBuf::from(std::env::var("OUT_DIR")?);
    let mut list = String::new();
    for (name, file, extensions) in LANGUAGES {
        let source =
            Source::read(&Path::new("grammars").join(file)).map_err(|problem| problem.message)?;
        let text = source.text.clone();
        let grammar = umbel_grammar::read(vec![source], &Default::default())
            .map_err(|problems| format!("{problems:?}"))?;
        let image = umbel_tables::build(&grammar, None, umbel_tables::Purpose::OneTree)
            .map_err(|problem| problem.message)?;
        let path = out_dir.join(name);
        std::fs::write(&path, bytemuck::cast_slice(&image))?;
        writeln!(
            list,
            "Language {{ name: {name:?}, extensions: &{extensions:?}, file: {file:?}, source: {text:?},"
        )?;
        writeln!(list, "image: &Aligned(*include_bytes!({path:?})) }},")?;
    }
    Ok(std::fs::write(out_dir.join("languages.rs"), format!("&[{list}]"))?)
}
