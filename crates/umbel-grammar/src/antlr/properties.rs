//! The Unicode properties that `\p{…}` can name.

use icu_properties::props::{self, EnumeratedProperty, ParseableEnumeratedProperty};
use icu_properties::{CodePointMapData, PropertyParser};
use regex_syntax::hir::{Class, ClassUnicode, ClassUnicodeRange, HirKind};
use std::ops::RangeInclusive;

/// The characters that have the property, which is a name or `name=value`.
pub(super) fn find(property: &str) -> Option<ClassUnicode> {
    let loose = loosened(property);
    match loose.split_once('=').unwrap_or(("", &loose)) {
        ("" | "gc" | "generalcategory", "cs" | "surrogate") => Some(ClassUnicode::empty()),
        ("", "ep") => of_regex(r"\p{Extended_Pictographic}"),
        ("", "emojirk") => of_regex(EMOJI_RK),
        ("", "emojinrk") => of_regex(&format!(r"[\p{{Emoji}}--{EMOJI_RK}]")),
        ("emojipresentation", "emojidefault") => of_regex(r"[\p{Emoji}&&\p{Emoji_Presentation}]"),
        ("emojipresentation", "textdefault") => of_regex(r"[\p{Emoji}--\p{Emoji_Presentation}]"),
        ("emojipresentation", "text") => of_regex(r"\P{Emoji}"),
        ("blk" | "block", name) => block(name),
        ("bc" | "bidiclass", value) => enumerated::<props::BidiClass>(value),
        ("ccc" | "canonicalcombiningclass", value) => {
            enumerated::<props::CanonicalCombiningClass>(value)
        }
        ("ea" | "eastasianwidth", value) => enumerated::<props::EastAsianWidth>(value),
        ("hst" | "hangulsyllabletype", value) => enumerated::<props::HangulSyllableType>(value),
        ("insc" | "indicsyllabiccategory", value) => {
            enumerated::<props::IndicSyllabicCategory>(value)
        }
        ("jg" | "joininggroup", value) => enumerated::<props::JoiningGroup>(value),
        ("jt" | "joiningtype", value) => enumerated::<props::JoiningType>(value),
        ("lb" | "linebreak", value) => enumerated::<props::LineBreak>(value),
        ("nt" | "numerictype", value) => enumerated::<props::NumericType>(value),
        ("vo" | "verticalorientation", value) => enumerated::<props::VerticalOrientation>(value),
        _ => of_regex(&format!(r"\p{{{property}}}")).or_else(|| block(loose.strip_prefix("in")?)),
    }
}

/// Regional indicators, and the signs that can stand in a keycap or a ring.
const EMOJI_RK: &str = r"[\p{Regional_Indicator}*#0-9©®™〰〽]";

/// Unicode compares names without their case, spaces, dashes and underscores.
fn loosened(name: &str) -> String {
    name.chars().filter(|c| !" _-".contains(*c)).flat_map(char::to_lowercase).collect()
}

fn of_regex(class: &str) -> Option<ClassUnicode> {
    match regex_syntax::parse(class).ok()?.into_kind() {
        HirKind::Class(Class::Unicode(class)) => Some(class),
        HirKind::Literal(literal) => {
            let text = String::from_utf8_lossy(&literal.0);
            Some(ClassUnicode::new(text.chars().map(|c| ClassUnicodeRange::new(c, c))))
        }
        _ => None,
    }
}

/// Surrogates never occur in text, so they are left out.
pub(super) fn of_ranges(ranges: impl IntoIterator<Item = RangeInclusive<u32>>) -> ClassUnicode {
    ClassUnicode::new(ranges.into_iter().filter_map(|range| {
        let low = char::from_u32(*range.start()).unwrap_or('\u{E000}');
        let high = char::from_u32(*range.end()).unwrap_or('\u{D7FF}');
        (low <= high).then(|| ClassUnicodeRange::new(low, high))
    }))
}

fn enumerated<P: EnumeratedProperty + ParseableEnumeratedProperty>(
    value: &str,
) -> Option<ClassUnicode> {
    let value = PropertyParser::<P>::new().get_loose(value)?;
    Some(of_ranges(CodePointMapData::<P>::new().iter_ranges_for_value(value)))
}

/// Blocks start at multiples of 16.
fn block(name: &str) -> Option<ClassUnicode> {
    let starts = (0..=char::MAX.into()).step_by(16).filter_map(char::from_u32);
    let found = starts
        .filter_map(|c| unicode_blocks::find_unicode_block(c).filter(|it| it.start() == c.into()))
        .find(|block| loosened(block.name()) == name)?;
    Some(of_ranges([found.start()..=found.end()]))
}
