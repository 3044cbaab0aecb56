//! Builds the tables of the bundled languages, and the list that `language.rs` includes.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use umbel_grammar::Source;

type Names = &'static [&'static str];

/// Each language's name, its grammar files, its own extensions, and those that it shares.
const LANGUAGES: [(&str, Names, Names, Names); 6] = [
    ("sysy", &["SysY.g4"], &["sy"], &[]),
    ("json", &["Json.g4"], &["json"], &[]),
    ("rna", &["rna.y"], &["rna"], &[]),
    ("mlir", &["MlirParser.g4", "MlirLexer.g4", "MlirParser.hooks.toml"], &["mlir"], &[]),
    ("mlir-2018", &["Mlir2018.g4", "Mlir2018.hooks.toml"], &[], &["mlir"]),
    (
        "cuda",
        &["CudaParser.g4", "CudaLexer.g4", "CudaParser.hooks.toml"],
        &["cu", "cuh"],
        &["cpp", "cc", "cxx", "c++", "h", "hpp", "hh", "hxx", "h++"],
    ),
];

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=grammars");
    // This program holds the grammar readers and the table builder, so it changes whenever they do.
    let digest = xxhash_rust::xxh3::xxh3_64(&std::fs::read(std::env::current_exe()?)?);
    println!("cargo::rustc-env=BUILDER_DIGEST={digest:x}");
    let out_dir = PathBuf::from(std::env::var("OUT_DIR")?);
    let mut list = String::new();
    for (name, files, extensions, shared) in LANGUAGES {
        let sources = files
            .iter()
            .map(|file| Source::read(&Path::new("grammars").join(file), encoding_rs::UTF_8));
        let sources = sources.collect::<Result<Vec<_>, _>>().map_err(|problem| problem.message)?;
        let files: Vec<_> = files.iter().zip(sources.iter().map(|it| it.text.clone())).collect();
        let grammar = umbel_grammar::read(sources, &Default::default())
            .map_err(|problems| format!("{problems:?}"))?;
        let image = umbel_tables::build(
            &grammar,
            None,
            umbel_tables::Purpose::OneTree,
            umbel_tables::MAX_CELLS,
        )
        .map_err(|problem| problem.message)?;
        let path = out_dir.join(name);
        std::fs::write(&path, bytemuck::cast_slice(&image))?;
        writeln!(
            list,
            "Language {{ name: {name:?}, extensions: &{extensions:?}, shared_extensions: &{shared:?}, files: &{files:?},"
        )?;
        writeln!(list, "image: &Aligned(*include_bytes!({path:?})) }},")?;
    }
    Ok(std::fs::write(out_dir.join("languages.rs"), format!("&[{list}]"))?)
}
