//! The lexer's scopes and their flag, kept so that a piece's effect on them is known whatever it starts with.

/// The flag at one place in a file.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub(super) struct Flag {
    /// How many scopes must be left to leave the outermost one that has raised it; zero if there is none.
    depth: u32,
    /// It stays raised after that, until the next scope is entered or left.
    pub is_raised: bool,
}

/// What some tokens do to the scopes.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub(super) struct Scopes {
    /// The scopes entered less those left: now, at its lowest, and at its lowest before the latest change.
    net: i32,
    lowest: i32,
    lowest_before: i32,
    has_changed: bool,
    /// What the flag would be if only these tokens had raised it.
    own: Flag,
}

impl Scopes {
    /// Enters a scope for a `change` of one, and leaves one for minus one.
    #[inline(always)]
    pub fn change(&mut self, change: i32) {
        (self.net, self.lowest_before, self.has_changed) = (self.net + change, self.lowest, true);
        self.lowest = self.lowest.min(self.net);
        self.own.is_raised = self.own.depth > 0;
        if self.own.is_raised {
            self.own.depth = self.own.depth.saturating_add_signed(change);
        }
    }

    #[inline(always)]
    pub fn raise(&mut self) {
        self.own = Flag { depth: self.own.depth.max(1), is_raised: true };
    }

    /// The flag after the tokens, if it was `before` before them.
    #[inline(always)]
    pub fn flag_after(&self, before: Flag) -> Flag {
        let depth = if before.outlasts(self.lowest) {
            before.depth.saturating_add_signed(self.net)
        } else {
            0
        };
        let is_raised =
            if self.has_changed { before.outlasts(self.lowest_before) } else { before.is_raised };
        Flag { depth: depth.max(self.own.depth), is_raised: is_raised || self.own.is_raised }
    }

    /// Whether the flag is the same at each of the tokens, whichever of the two it was before them.
    #[inline(always)]
    pub fn treats_alike(&self, one: Flag, other: Flag) -> bool {
        one.is_raised == other.is_raised
            && (one.depth == other.depth
                || one.outlasts(self.lowest) && other.outlasts(self.lowest))
    }
}

impl Flag {
    #[inline(always)]
    fn outlasts(self, lowest: i32) -> bool {
        self.depth > lowest.unsigned_abs()
    }
}
