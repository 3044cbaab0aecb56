//! Integer and float literals, checked against their types.

use super::{AttributeKind, Signedness, Type, TypeKind};
use num_bigint::{BigInt, BigUint};
use rustc_apfloat::{Float, FloatConvert, ieee};

/// Reading decimal digits takes quadratic time.
const MAX_DIGITS: usize = 100_000;

fn digits_and_radix(literal: &str) -> (&str, u32) {
    literal.strip_prefix("0x").map_or((literal, 10), |digits| (digits, 16))
}

/// The value of an integer literal, if it is below 2^63.
pub(super) fn small(literal: &str) -> Option<i64> {
    let (digits, radix) = digits_and_radix(literal);
    i64::from_str_radix(digits, radix).ok()
}

/// `is_wanted` says whether a float needs its spelling, or only the check.
pub(super) fn number(
    is_negative: bool,
    literal: &str,
    ty: Type,
    is_wanted: bool,
) -> Result<AttributeKind, String> {
    let (digits, radix) = digits_and_radix(literal);
    let (width, signedness) = match *ty.kind() {
        TypeKind::Float { .. } if literal.contains('.') => {
            let value = literal.parse::<f64>().map_err(|error| error.to_string())?;
            let bits = if is_negative { -value } else { value }.to_bits();
            let spelling = is_wanted.then(|| spell(&ty, bits.into(), true)).flatten();
            let written = || format!("{}{literal}", if is_negative { "-" } else { "" });
            return Ok(AttributeKind::Float { spelling: spelling.unwrap_or_else(written), ty });
        }
        _ if literal.contains('.') => return Err("a float literal needs a float type".into()),
        TypeKind::Float { .. } if radix == 10 => {
            return Err(format!("a float is written with a point, as `{literal}.0`"));
        }
        TypeKind::Float { width, .. } => {
            let fits = |bits: &u128| !is_negative && bits.unbounded_shr(width) == 0;
            let bits = u128::from_str_radix(digits, 16).ok().filter(fits);
            let bits = bits.ok_or_else(|| format!("these are not the bits of an {ty}"))?;
            let spelling = spell(&ty, bits, false).unwrap_or_else(|| format!("0x{bits:X}"));
            return Ok(AttributeKind::Float { spelling, ty });
        }
        TypeKind::Integer { width, signedness } => (u64::from(width), signedness),
        TypeKind::Index => (64, Signedness::Signed),
        _ => return Err("an integer literal needs an integer, index or float type".into()),
    };
    let magnitude = (digits.len() <= MAX_DIGITS)
        .then(|| BigUint::parse_bytes(digits.as_bytes(), radix))
        .flatten()
        .ok_or_else(|| format!("a number has at most {MAX_DIGITS} digits"))?;
    let n_bits = magnitude.bits();
    let fits = match (is_negative, signedness) {
        (true, Signedness::Unsigned) => false,
        (true, _) => {
            n_bits > 0 && (n_bits < width || (n_bits == width && magnitude.count_ones() == 1))
        }
        (false, Signedness::Signed) => n_bits < width.max(1),
        (false, _) => n_bits <= width,
    };
    if !fits {
        return Err(format!("this number is out of the range of {ty}"));
    }
    let mut value = BigInt::from(magnitude);
    if is_negative && (width > 1 || signedness == Signedness::Signed) {
        value = -value;
    } else if signedness == Signedness::Signless && n_bits == width && width > 1 {
        value -= BigInt::from(1) << width;
    }
    Ok(AttributeKind::Integer { value, ty })
}

/// `bits` are those of an `f64` to round if `is_double`, and else those of `ty`.
fn spell(ty: &Type, bits: u128, is_double: bool) -> Option<String> {
    let TypeKind::Float { name, .. } = ty.kind() else { return None };
    let spell = match &**name {
        "f16" => spell_as::<ieee::Half>,
        "bf16" => spell_as::<ieee::BFloat>,
        "f32" => spell_as::<ieee::Single>,
        "f64" => spell_as::<ieee::Double>,
        "f80" => spell_as::<ieee::X87DoubleExtended>,
        "f128" => spell_as::<ieee::Quad>,
        "f8E5M2" => spell_as::<ieee::Float8E5M2>,
        "f8E4M3FN" => spell_as::<ieee::Float8E4M3FN>,
        _ => return None,
    };
    Some(spell(bits, is_double))
}

/// MLIR prints six digits if they read back exactly, or else all digits, or else the bits.
fn spell_as<F: Float>(bits: u128, is_double: bool) -> String
where
    ieee::Double: FloatConvert<F>,
{
    let value = match is_double {
        true => ieee::Double::from_bits(bits).convert(&mut false).value,
        false => F::from_bits(bits),
    };
    let short = format!("{value:#0$.6}", 0);
    if value.is_finite() && short.parse::<F>().is_ok_and(|read| read.bitwise_eq(value)) {
        return short;
    }
    let full = Some(value.to_string()).filter(|text| value.is_finite() && text.contains('.'));
    full.unwrap_or_else(|| format!("0x{:X}", value.to_bits()))
}
