//! Every form against libc, on strings that touch pages which cannot be read.
#![cfg(target_os = "linux")]

use fastrand::Rng;
use umbel_cstr::{self as exact, padded, warp};

const PAGE: usize = 1 << 16;

/// A page between two that fault.
struct Page(*mut u8);

impl Page {
    fn new() -> Self {
        // SAFETY: the middle of a new mapping is made usable, and is never unmapped.
        unsafe {
            let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS;
            let start =
                libc::mmap(std::ptr::null_mut(), 3 * PAGE, libc::PROT_NONE, flags, -1, 0).add(PAGE);
            assert_eq!(libc::mprotect(start, PAGE, libc::PROT_READ | libc::PROT_WRITE), 0);
            Self(start.cast())
        }
    }

    /// Puts `bytes` at or near either end of the page.
    fn place(&self, rng: &mut Rng, bytes: &[u8]) -> *mut u8 {
        let gap = if rng.bool() { 0 } else { rng.usize(..32) };
        // SAFETY: the bytes are far fewer than a page.
        unsafe {
            let start = self.0.add(if rng.bool() { gap } else { PAGE - gap - bytes.len() });
            start.copy_from(bytes.as_ptr(), bytes.len());
            start
        }
    }
}

/// A terminated string, of few letters so that searches have near misses.
fn string(rng: &mut Rng, letters: &[u8], max_len: usize) -> Vec<u8> {
    let (len, odds) = (rng.usize(..=max_len), [2, 10, 500][rng.usize(..3)]);
    let letter =
        |_| if rng.usize(..odds) == 0 { letters[rng.usize(..letters.len())] } else { letters[0] };
    (0..len).map(letter).chain([0]).collect()
}

fn cases(mut check: impl FnMut(&mut Rng, [*mut u8; 2], [&[u8]; 2])) {
    let pages = [Page::new(), Page::new()];
    for mut rng in (0..20_000).map(Rng::with_seed) {
        let letters: Vec<u8> = (0..rng.usize(1..5)).map(|_| rng.u8(1..)).collect();
        let max_len = [3, 40, 40, 1200][rng.usize(..4)];
        let a = string(&mut rng, &letters, max_len);
        let b = match rng.u8(..3) {
            0 => [&a[..rng.usize(..a.len())], &string(&mut rng, &letters, 1)].concat(),
            1 => string(&mut rng, &letters, 40),
            _ => string(&mut rng, &letters, 3),
        };
        let pointers = [pages[0].place(&mut rng, &a), pages[1].place(&mut rng, &b)];
        check(&mut rng, pointers, [&a, &b]);
    }
}

#[test]
fn searches_and_comparisons() {
    cases(|rng, [a, b], [own, other]| {
        let (size, b_size, n) = (own.len(), other.len(), rng.usize(..own.len() + 20));
        let (c, m) = (
            i32::from(own[rng.usize(..size)] ^ (rng.u8(..8) / 7)) + 256 * rng.i32(-1..2),
            size.min(b_size),
        );
        macro_rules! all {
            ($name:ident($($argument:expr),*), ($($sized:expr),*), $expected:expr $(, $then:ident)?) => {
                let found = [exact::$name($($argument),*), padded::$name($($argument),*), warp::$name($($sized),*)];
                assert_eq!(found$(.map(i32::$then))?, [$expected; 3], "{} {own:?} {other:?}", stringify!($name));
            };
        }
        // SAFETY: both are terminated, in pages, and have these sizes.
        unsafe {
            let (x, y) = (a.cast(), b.cast());
            all!(strlen(a), (a, size), libc::strlen(x));
            all!(strnlen(a, n), (a, size, n), libc::strnlen(x, n));
            all!(strcmp(a, b), (a, size, b, b_size), libc::strcmp(x, y).signum(), signum);
            all!(
                strncmp(a, b, n),
                (a, size, b, b_size, n),
                libc::strncmp(x, y, n).signum(),
                signum
            );
            all!(strchr(a, c), (a, size, c), libc::strchr(x, c).cast());
            all!(strrchr(a, c), (a, size, c), libc::strrchr(x, c).cast());
            all!(strpbrk(a, b), (a, size, b), libc::strpbrk(x, y).cast());
            all!(strspn(a, b), (a, size, b), libc::strspn(x, y));
            all!(strcspn(a, b), (a, size, b), libc::strcspn(x, y));
            all!(strstr(a, b), (a, size, b), libc::strstr(x, y).cast());
            let last = (0..size).rfind(|&at| own[at..].starts_with(&other[..b_size - 1]));
            all!(strrstr(a, b), (a, size, b), last.map_or(std::ptr::null_mut(), |at| a.add(at)));

            let (x, y, len) = (a.cast(), b.cast(), rng.usize(b_size - 1..=b_size));
            assert_eq!(
                [exact::memcmp(a, b, m), warp::memcmp(a, b, m)].map(i32::signum),
                [libc::memcmp(x, y, m).signum(); 2]
            );
            assert_eq!(
                [exact::memchr(a, c, size), warp::memchr(a, c, size)],
                [libc::memchr(x, c, size).cast(); 2]
            );
            assert_eq!(
                [exact::memmem(a, size, b, len), warp::memmem(a, size, b, len)],
                [libc::memmem(x, size, y, len).cast(); 2]
            );
        }
    });
}

#[test]
fn writes() {
    cases(|rng, [a, b], [own, other]| {
        let (size, n, c) = (own.len(), rng.usize(..own.len() + 20), rng.i32(..));
        let (start, shift, room) =
            (rng.usize(20..40), rng.isize(-20..20), 2 * size + other.len() + 100);
        let filled =
            [&vec![7; start], other, &(0..room).map(|it| it as u8).collect::<Vec<_>>()].concat();
        let outcome = |write: &dyn Fn(*mut u8) -> *mut u8| {
            let mut buffer = filled.clone();
            let to = buffer[start..].as_mut_ptr();
            let result = write(buffer.as_mut_ptr().wrapping_add(start));
            (buffer, (!result.is_null()).then(|| result.addr().wrapping_sub(to.addr())))
        };
        macro_rules! same {
            ($to:ident, $expected:expr, $($found:expr),*) => {$(
                // SAFETY: the buffer has room for any of these.
                let [found, expected] = unsafe { [outcome(&|$to| $found), outcome(&|$to| $expected.cast())] };
                assert_eq!(found, expected, "{}", stringify!($found));
            )*};
        }
        let (x, rest) = (a.cast(), &mut std::ptr::null_mut() as *mut *mut u8);
        same!(
            to,
            libc::strcpy(to.cast(), x),
            exact::strcpy(to, a),
            padded::strcpy(to, a),
            warp::strcpy(to, a, size)
        );
        same!(
            to,
            libc::strncpy(to.cast(), x, n),
            exact::strncpy(to, a, n),
            padded::strncpy(to, a, n),
            warp::strncpy(to, a, size, n)
        );
        same!(
            to,
            libc::strcat(to.cast(), x),
            exact::strcat(to, a),
            padded::strcat(to, a),
            warp::strcat(to, room, a, size)
        );
        same!(
            to,
            libc::strncat(to.cast(), x, n),
            exact::strncat(to, a, n),
            padded::strncat(to, a, n),
            warp::strncat(to, room, a, size, n)
        );
        same!(
            to,
            libc::memcpy(to.cast(), a.cast(), size),
            exact::memcpy(to, a, size),
            warp::memcpy(to, a, size)
        );
        same!(to, libc::memset(to.cast(), c, n), exact::memset(to, c, n), warp::memset(to, c, n));
        same!(
            to,
            libc::memmove(to.cast(), to.offset(shift).cast(), n),
            exact::memmove(to, to.offset(shift), n),
            warp::memmove(to, to.offset(shift), n)
        );

        let (null, set) = (std::ptr::null_mut(), b.wrapping_add(other.len().saturating_sub(2)));
        same!(
            to,
            (
                libc::strtok_r(exact::strcpy(to, a).cast(), set.cast(), rest.cast()),
                libc::strtok_r(std::ptr::null_mut(), set.cast(), rest.cast())
            )
                .1,
            (exact::strtok_r(exact::strcpy(to, a), set, rest), exact::strtok_r(null, set, rest)).1,
            (padded::strtok_r(exact::strcpy(to, a), set, rest), padded::strtok_r(null, set, rest))
                .1,
            (
                warp::strtok_r(exact::strcpy(to, a), size, set, rest),
                warp::strtok_r(null, size, set, rest)
            )
                .1
        );
    });
}

/// A quadratic search would take hours.
#[test]
fn substring_search_ends_on_its_worst_case() {
    let run = |len| vec![b'a'; len];
    let needle = [run(1 << 20), b"b".into(), run(1 << 20), vec![0]].concat();
    let text = [run(4 << 20), b"b".into(), run(4 << 20), vec![0]].concat();
    // SAFETY: both are terminated.
    let found =
        unsafe { [exact::strstr, exact::strrstr].map(|it| it(text.as_ptr(), needle.as_ptr())) };
    assert_eq!(found.map(|it| it.addr() - text.as_ptr().addr()), [3 << 20; 2]);
}

#[test]
fn the_header_declares_what_the_ptx_defines() {
    let names = |text: &'static str, mark: &str| -> std::collections::BTreeSet<_> {
        let lines = text.lines().filter(|line| line.starts_with(mark));
        lines.filter_map(|line| line[line.find("umbel_")?..].split('(').next()).collect()
    };
    let [(_, header), (_, ptx), _] = umbel_cstr::CUDA_FILES;
    assert_eq!(names(header, "__device__"), names(ptx, ".visible .func"));
    assert_eq!(names(header, "__device__").len(), 60);
}
