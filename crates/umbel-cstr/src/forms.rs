//! The public functions, each a choice of a team and a reader.

use crate::reader::{Counted, Exact, Padded};
use crate::team::{Solo, Warp};
use crate::{copy, scan, search};

const ALL: usize = usize::MAX;

type Text = *const u8;
type Place = *mut u8;

/// The C name is the Rust one between `$prefix` and `$suffix`.
macro_rules! functions {
    ($prefix:literal $suffix:literal $($(#[$doc:meta])* $name:ident $parameters:tt -> $result:ty = $body:expr;)*) => {$(
        $(#[$doc])*
        ///
        /// # Safety
        /// See [the crate](crate#safety).
        #[cfg_attr(feature = "export", unsafe(export_name = concat!($prefix, stringify!($name), $suffix)))]
        #[cfg_attr(not(feature = "export"), inline)]
        pub unsafe extern "C" fn $name $parameters -> $result {
            // SAFETY: the caller keeps C's contract.
            unsafe { $body }
        }
    )*};
}

macro_rules! memory_functions {
    ($prefix:literal $team:ty) => {
        functions! { $prefix ""
            /// Compares `n` bytes, as unsigned.
            memcmp(a: Text, b: Text, n: usize) -> i32 = scan::compare_memory::<$team>([a, b], n);
            /// The first of `n` bytes that is the low byte of `c`, or null.
            memchr(s: Text, c: i32, n: usize) -> Place = scan::byte_in_memory::<$team>(Counted(s, n), c as u8);
            /// The first `needle` in `n` bytes, or null.
            memmem(s: Text, n: usize, needle: Text, needle_len: usize) -> Place =
                search::in_memory::<$team>(Counted(s, n), Counted(needle, needle_len));
            /// Copies `n` bytes that do not overlap their destination.
            memcpy(to: Place, from: Text, n: usize) -> Place = copy::memory::<$team>(to, Counted(from, n), false);
            /// Copies `n` bytes that may overlap their destination.
            memmove(to: Place, from: Text, n: usize) -> Place = copy::memory::<$team>(to, Counted(from, n), true);
            /// Sets `n` bytes to the low byte of `c`.
            memset(to: Place, c: i32, n: usize) -> Place = copy::fill::<$team>(to, c as u8, n);
        }
    };
}

/// Where a size is named, it follows its string among the parameters.
macro_rules! string_functions {
    ($prefix:literal $suffix:literal $team:ty, $reader:ident $(, $size:ident, $other_size:ident)?) => {
        functions! { $prefix $suffix
            /// The number of bytes before the terminator.
            strlen(s: Text $(, $size: usize)?) -> usize = scan::length::<$team, _>($reader(s $(, $size)?), ALL);
            /// The same, but at most `n`.
            strnlen(s: Text $(, $size: usize)?, n: usize) -> usize = scan::length::<$team, _>($reader(s $(, $size)?), n);
            /// Compares two strings, as unsigned bytes.
            strcmp(a: Text $(, $size: usize)?, b: Text $(, $other_size: usize)?) -> i32 =
                scan::compare::<$team, _>([$reader(a $(, $size)?), $reader(b $(, $other_size)?)], ALL, true);
            /// Compares at most `n` bytes of two strings.
            strncmp(a: Text $(, $size: usize)?, b: Text $(, $other_size: usize)?, n: usize) -> i32 =
                scan::compare::<$team, _>([$reader(a $(, $size)?), $reader(b $(, $other_size)?)], n, true);
            /// Copies a string with its terminator.
            strcpy(to: Place, from: Text $(, $size: usize)?) -> Place =
                copy::terminated::<$team>(to, 0, $reader(from $(, $size)?), ALL);
            /// Writes exactly `n` bytes: the string, and then zeros.
            strncpy(to: Place, from: Text $(, $size: usize)?, n: usize) -> Place =
                copy::with_zeros::<$team>(to, $reader(from $(, $size)?), n);
            /// Appends a string with its terminator.
            strcat(to: Place $(, $size: usize)?, from: Text $(, $other_size: usize)?) -> Place =
                strncat(to $(, $size)?, from $(, $other_size)?, ALL);
            /// Appends at most `n` bytes of a string, and then a terminator.
            strncat(to: Place $(, $size: usize)?, from: Text $(, $other_size: usize)?, n: usize) -> Place =
                copy::terminated::<$team>(to, strlen(to $(, $size)?), $reader(from $(, $other_size)?), n);
            /// The first byte that is the low byte of `c`, the terminator included; or null.
            strchr(s: Text $(, $size: usize)?, c: i32) -> Place = scan::first_byte::<$team, _>($reader(s $(, $size)?), c as u8);
            /// The last such byte.
            strrchr(s: Text $(, $size: usize)?, c: i32) -> Place = scan::last_byte::<$team, _>($reader(s $(, strlen(s, $size))?), c as u8);
            /// The first byte that is in `set`, or null.
            strpbrk(s: Text $(, $size: usize)?, set: Text) -> Place = scan::first_of::<$team>($reader(s $(, $size)?), set);
            /// The length of the start whose bytes are all in `set`.
            strspn(s: Text $(, $size: usize)?, set: Text) -> usize = scan::span::<$team, _>($reader(s $(, $size)?), set, true);
            /// The length of the start with no byte of `set`.
            strcspn(s: Text $(, $size: usize)?, set: Text) -> usize = scan::span::<$team, _>($reader(s $(, $size)?), set, false);
            /// The first `needle`, or null.
            strstr(s: Text $(, $size: usize)?, needle: Text) -> Place =
                search::in_string::<$team, _>($reader(s $(, $size)?), needle, false);
            /// The last `needle`, or null. An empty one is found at the terminator.
            strrstr(s: Text $(, $size: usize)?, needle: Text) -> Place =
                search::in_string::<$team, _>($reader(s $(, strlen(s, $size))?), needle, true);
            /// The next token of `s`, or of `*rest` if `s` is null; or null if there is none. A size counts from there.
            strtok_r(s: Place $(, $size: usize)?, delimiters: Text, rest: *mut Place) -> Place =
                scan::token::<$team>($reader(if s.is_null() { *rest } else { s } $(, $size)?), delimiters, rest);
        }
    };
}

memory_functions!("umbel_" Solo);
string_functions!("umbel_" "" Solo, Exact);

/// Faster forms, for strings in buffers that start and end on multiples of 16 bytes. Sets and needles
/// need no padding.
pub mod padded {
    use super::*;

    string_functions!("umbel_" "_padded" Solo, Padded);
}

/// Forms for long strings, which a whole warp calls together. On a host, one thread does the same steps.
///
/// A warp reads ahead of the terminator, so each string is followed by the size of its buffer from there.
pub mod warp {
    use super::*;

    memory_functions!("umbel_warp_" Warp);
    string_functions!("umbel_warp_" "_within" Warp, Counted, size, other_size);
}
