//! C's string functions, for a GPU thread or a host.
//!
//! | Forms | Who calls one | What it may read |
//! |---|---|---|
//! | At the top level | One thread | Only the string, or the `n` bytes that it is given |
//! | [`padded`] | One thread | Also the rest of each aligned 16 bytes that the string touches |
//! | [`warp`] | All 32 threads of a warp, with the same arguments | Only the buffer whose size it is given |
//!
//! None writes outside its destination, and substring search is linear in the worst case.
//!
//! # Safety
//! Each function has the contract of its namesake in C, with the reads above. `memchr` may read all
//! `n` bytes, even after a match.
//!
//! ```
//! let text = c"a needle in a haystack".as_ptr().cast();
//! // SAFETY: both strings end with a zero.
//! assert_eq!(unsafe { umbel_cstr::strstr(text, c"in".as_ptr().cast()).offset_from(text) }, 9);
//! assert_eq!(umbel_cstr::find(b"a needle", b"need"), Some(2));
//! ```

#![no_std]
#![cfg_attr(target_arch = "nvptx64", feature(asm_experimental_arch))]

mod copy;
mod forms;
mod reader;
mod scan;
mod search;
mod team;

pub use forms::*;

/// The library as CUDA C++ programs use it: each file's name and text.
#[cfg(not(target_arch = "nvptx64"))]
pub const CUDA_FILES: [(&str, &str); 3] = [
    ("umbel_cstr.h", include_str!("../cuda/umbel_cstr.h")),
    ("umbel_cstr.ptx", include_str!("../cuda/umbel_cstr.ptx")),
    ("example.cu", include_str!("../cuda/example.cu")),
];

/// Whether two slices have the same bytes. On a GPU, `==` would need a `memcmp` that is not there.
#[inline]
pub fn equal(left: &[u8], right: &[u8]) -> bool {
    // SAFETY: both have that many bytes.
    left.len() == right.len() && unsafe { memcmp(left.as_ptr(), right.as_ptr(), left.len()) } == 0
}

/// The offset of the first `needle` in `haystack`.
#[inline]
pub fn find(haystack: &[u8], needle: &[u8]) -> Option<usize> {
    // SAFETY: each has its length.
    let found = unsafe { memmem(haystack.as_ptr(), haystack.len(), needle.as_ptr(), needle.len()) };
    (!found.is_null()).then(|| found.addr() - haystack.as_ptr().addr())
}
