//! Random choices that depend on the seed alone.

/// Knuth's MMIX linear congruential generator, of which only the upper half is used.
pub(crate) struct Random(u64);

impl Random {
    pub fn new(seed: u64) -> Random {
        // Neighbouring seeds must not give related sequences.
        let mut random = Random(seed);
        random.0 = random.bits() ^ seed.rotate_left(29);
        random.0 ^= random.bits().rotate_left(17);
        random
    }

    fn word(&mut self) -> u64 {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        self.0 >> 32
    }

    pub fn bits(&mut self) -> u64 {
        self.word() << 32 | self.word()
    }

    pub fn below(&mut self, bound: usize) -> usize {
        ((self.word() * bound as u64) >> 32) as usize
    }

    pub fn between(&mut self, least: usize, most: usize) -> usize {
        least + self.below(most - least + 1)
    }

    pub fn chance(&mut self, percent: usize) -> bool {
        self.below(100) < percent
    }

    pub fn pick<T: Clone>(&mut self, options: &[T]) -> T {
        options[self.below(options.len())].clone()
    }
}
