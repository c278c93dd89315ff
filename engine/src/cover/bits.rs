//! A fixed-size bit set that is read and written 64 bits at a time, at any offset.

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Bits(Vec<u64>);

impl Bits {
    pub fn new(len: usize) -> Bits {
        // The spare words let a window start at any bit.
        Bits(vec![0; len / 64 + 2])
    }

    pub fn full(len: usize) -> Bits {
        let mut bits = Bits::new(len);
        bits.0[..len / 64].fill(u64::MAX);
        bits.0[len / 64] = (1 << (len % 64)) - 1;
        bits
    }

    #[inline]
    pub fn get(&self, at: usize) -> bool {
        self.0[at / 64] >> (at % 64) & 1 == 1
    }

    #[inline]
    pub fn set(&mut self, at: usize) {
        self.0[at / 64] |= 1 << (at % 64);
    }

    #[inline]
    pub fn clear(&mut self, at: usize) {
        self.0[at / 64] &= !(1 << (at % 64));
    }

    /// The bits from `at`: `len` of them, but at least 1 and at most 64.
    #[inline]
    pub fn window(&self, at: usize, len: usize) -> u64 {
        let both = u128::from(self.0[at / 64]) | u128::from(self.0[at / 64 + 1]) << 64;
        (both >> (at % 64)) as u64 & u64::MAX >> 64_usize.saturating_sub(len)
    }

    /// Flips the bits from `at` that are set in `window`.
    #[inline]
    pub fn flip(&mut self, at: usize, window: u64) {
        let both = u128::from(window) << (at % 64);
        self.0[at / 64] ^= both as u64;
        self.0[at / 64 + 1] ^= (both >> 64) as u64;
    }

    pub fn count(&self) -> u64 {
        self.0.iter().map(|word| u64::from(word.count_ones())).sum()
    }

    pub fn ones(&self) -> impl Iterator<Item = usize> + '_ {
        ones_of(&self.0)
    }

    pub fn copy_from(&mut self, other: &Bits) {
        self.0.copy_from_slice(&other.0);
    }

    /// Clears the bits that `other` has.
    pub fn subtract(&mut self, other: &Bits) {
        self.0.iter_mut().zip(&other.0).for_each(|(ours, theirs)| *ours &= !theirs);
    }
}

/// The offset of each window in a run of `len` bits, and the bits that remain from there.
#[inline]
pub(super) fn windows(len: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..len.div_ceil(64)).map(move |index| (index * 64, len - index * 64))
}

#[inline]
pub(super) fn ones(mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let at = word.lowest_one().map(|bit| bit as usize);
        word &= word.wrapping_sub(1);
        at
    })
}

#[inline]
pub(super) fn ones_of(words: &[u64]) -> impl Iterator<Item = usize> + '_ {
    words.iter().enumerate().flat_map(|(index, &word)| ones(word).map(move |at| index * 64 + at))
}
