//! Finite fields, as tables. An element is a polynomial whose coefficients are its digits.

pub(super) struct Field {
    pub order: usize,
    pub characteristic: usize,
    /// The powers of a generator of the nonzero elements.
    pub powers: Vec<usize>,
    logs: Vec<usize>,
    sums: Vec<u16>,
}

/// The prime of which `order` is a power.
pub(super) fn characteristic(order: usize) -> Option<usize> {
    let prime = (2..=order).find(|&divisor| order.is_multiple_of(divisor))?;
    (prime.pow(order.ilog(prime)) == order).then_some(prime)
}

impl Field {
    /// `None` unless the order is a prime power.
    pub fn new(order: usize) -> Option<Field> {
        let prime = characteristic(order)?;
        let places = || (0..order.ilog(prime)).map(|digit| prime.pow(digit));
        let add = |a: usize, b: usize| {
            places().map(|place| (a / place + b / place) % prime * place).sum::<usize>()
        };
        let sums = (0..order * order).map(|pair| add(pair / order, pair % order) as u16).collect();
        // Tries each meaning for the first power of x that does not fit, until the powers of x reach everything.
        let powers = (1..order).find_map(|overflow| {
            let times_x = |&a: &usize| {
                Some((0..a * prime / order).fold(a * prime % order, |sum, _| add(sum, overflow)))
            };
            let powers: Vec<usize> = std::iter::successors(Some(1), times_x).take(order).collect();
            (powers[1..].iter().position(|&power| power == 1) == Some(order - 2))
                .then(|| powers[..order - 1].to_vec())
        })?;
        let mut logs = vec![0; order];
        powers.iter().enumerate().for_each(|(log, &power)| logs[power] = log);
        Some(Field { order, characteristic: prime, powers, logs, sums })
    }

    #[inline]
    pub fn add(&self, a: usize, b: usize) -> usize {
        self.sums[a * self.order + b].into()
    }

    #[inline]
    pub fn mul(&self, a: usize, b: usize) -> usize {
        if a == 0 || b == 0 {
            return 0;
        }
        let log = self.logs[a] + self.logs[b];
        self.powers[if log < self.powers.len() { log } else { log - self.powers.len() }]
    }

    #[inline]
    pub fn neg(&self, a: usize) -> usize {
        self.mul(a, self.characteristic - 1)
    }

    /// Of a nonzero element.
    #[inline]
    pub fn inverse(&self, a: usize) -> usize {
        self.powers[(self.powers.len() - self.logs[a]) % self.powers.len()]
    }
}

/// The first `count` digits of a number, the lowest first.
pub(super) fn digits(number: usize, base: usize, count: usize) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(number), move |rest| Some(rest / base))
        .map(move |rest| rest % base)
        .take(count)
}
