//! Decimal digits to the nearest `f64`, exactly.
//!
//! `str::parse` does the same with a table that would add 12 kB to every download. The tests hold
//! this to its results.

/// More digits than this cannot move an `f64`, except by breaking a tie.
const MAX_DIGITS: usize = 770;

/// Enough for [`MAX_DIGITS`] digits over the smallest `f64`.
const MAX_LIMBS: usize = 176;

/// The powers of five that an `f64` holds exactly.
static FIVES: [u64; 23] = {
    let (mut powers, mut power) = ([1; 23], 1);
    while power < powers.len() {
        powers[power] = 5 * powers[power - 1];
        power += 1;
    }
    powers
};

/// Counts the digits that `text` starts with, and writes them after those of `value`, which wraps
/// around. It takes eight at a time.
#[inline(always)]
pub(super) fn read_digits(text: &[u8], value: &mut u64) -> usize {
    const ONES: u64 = u64::MAX / 255;
    let mut rest = text;
    loop {
        let word = match rest.first_chunk() {
            Some(&bytes) => u64::from_le_bytes(bytes),
            None => rest.iter().rfold(0, |word, &byte| word << 8 | u64::from(byte)),
        } ^ (ONES * u64::from(b'0'));
        // A digit is now below ten, so its top bit stays clear.
        let others = (word.wrapping_add(ONES * (0x80 - 10)) | word) & (ONES << 7);
        let count = others.trailing_zeros() as usize / 8;
        if count > 0 {
            // Each step joins neighbours, the first of which is in the lower bits.
            let digits = word << (64 - 8 * count);
            let pairs = (digits.wrapping_mul(10) + (digits >> 8)) & 0x00ff_00ff_00ff_00ff;
            let fours = (pairs * 100 + (pairs >> 16)) & 0x0000_ffff_0000_ffff;
            let all = (fours * 10_000 + (fours >> 32)) & 0xffff_ffff;
            *value = value.wrapping_mul(FIVES[count] << count).wrapping_add(all);
        }
        rest = &rest[count..];
        if count < 8 {
            return text.len() - rest.len();
        }
    }
}

/// Whether a `u64` holds these digits, which have no leading zero.
#[inline]
pub(super) fn fits(digits: &[u8]) -> bool {
    const HIGHEST: &[u8] = b"18446744073709551615";
    digits.len() < HIGHEST.len() || digits.len() == HIGHEST.len() && digits <= HIGHEST
}

/// `whole.fraction` times ten to the `exponent`. `None` if that is too large. `wrapped` is what
/// [`read_digits`] made of both parts.
#[inline]
pub(super) fn to_float(whole: &[u8], fraction: &[u8], wrapped: u64, exponent: i64) -> Option<f64> {
    let exponent = exponent - fraction.len() as i64;
    let is_short = whole.len() + fraction.len() <= 19 + usize::from(matches!(whole, [b'0']));
    if is_short
        && let Ok(places @ ..=22) = usize::try_from(-exponent)
        && let Some(number) = divide_short(wrapped, places)
    {
        return Some(number);
    }
    convert_long(whole, fraction, exponent)
}

/// `digits` over ten to the `places`, for nearly every number that JavaScript writes.
fn divide_short(digits: u64, places: usize) -> Option<f64> {
    const HIDDEN_BIT: u64 = 1 << 52;
    let fives = FIVES[places];
    let halves = f64::from_bits((1023 - places as u64) << 52);
    // The divisor is exact. If the digits are too, the one division rounds correctly.
    let guess = digits as f64 / fives.cast_signed() as f64;
    if digits <= 2 * HIDDEN_BIT {
        return Some(guess * halves);
    }

    // Otherwise the guess is at most one step off, and the remainder says which way. That is small,
    // so it is exact although its terms wrap around.
    let (mantissa, power) =
        (guess.to_bits() % HIDDEN_BIT + HIDDEN_BIT, (guess.to_bits() >> 52) as i32 - 1075);
    let step = fives << power.max(0);
    let rest = (digits << (-power).max(0)).wrapping_sub(mantissa.wrapping_mul(step)).cast_signed();
    let passes_half = 2 * rest.unsigned_abs() + mantissa % 2 > step;
    let is_one_step = 2 * rest.unsigned_abs() < 3 * step;
    // Below a power of two the steps are half as long.
    (is_one_step && mantissa > HIDDEN_BIT + 1).then(|| {
        f64::from_bits(guess.to_bits().wrapping_add_signed(rest.signum() * i64::from(passes_half)))
            * halves
    })
}

#[inline(never)]
fn convert_long(whole: &[u8], fraction: &[u8], mut exponent: i64) -> Option<f64> {
    let mut number = Big { limbs: [0; MAX_LIMBS], len: 1, is_inexact: false };
    let mut count = 0;
    for digit in whole.iter().chain(fraction).map(|digit| u32::from(digit - b'0')) {
        if count < MAX_DIGITS {
            count += usize::from(count > 0 || digit > 0);
            number.multiply_add(10, digit);
        } else {
            exponent += 1;
            number.is_inexact |= digit > 0;
        }
    }
    match count as i64 + exponent {
        _ if count == 0 => Some(0.0),
        ..-324 => Some(0.0),
        310.. => None,
        _ => number.scale(exponent as i32),
    }
}

/// An integer in base 2^32, lowest limb first.
struct Big {
    limbs: [u32; MAX_LIMBS],
    len: usize,
    /// Something above zero was dropped below the lowest limb.
    is_inexact: bool,
}

impl Big {
    #[inline(never)]
    fn multiply_add(&mut self, factor: u32, addend: u32) {
        let mut carry = u64::from(addend);
        for limb in self.limbs.iter_mut().take(self.len) {
            carry += u64::from(*limb) * u64::from(factor);
            *limb = carry as u32;
            carry >>= 32;
        }
        self.limbs[self.len] = carry as u32;
        self.len += usize::from(carry > 0);
    }

    fn divide(&mut self, divisor: u32) {
        let mut rest = 0;
        for limb in self.limbs[..self.len].iter_mut().rev() {
            rest = rest << 32 | u64::from(*limb);
            *limb = (rest / u64::from(divisor)) as u32;
            rest %= u64::from(divisor);
        }
        self.is_inexact |= rest > 0;
        self.len -= usize::from(self.limbs[self.len - 1] == 0);
    }

    /// Times 5^power times 2^power, rounded to the nearest float, and to even in a tie.
    fn scale(mut self, power: i32) -> Option<f64> {
        // Room below the point, so that at least 64 bits survive the divisions. 5 < 2^2.5.
        let spare = 2 + (-power.min(0) * 5 / 2 + 31) as usize / 32;
        self.limbs.copy_within(..self.len, spare);
        self.limbs[..spare].fill(0);
        self.len += spare;
        let mut left = power.unsigned_abs();
        while left > 0 {
            let step = left.min(13);
            if power > 0 {
                self.multiply_add(FIVES[step as usize] as u32, 0)
            } else {
                self.divide(FIVES[step as usize] as u32)
            }
            left -= step;
        }

        let [ref below @ .., low, middle, high] = self.limbs[..self.len] else { return None };
        let zeros = high.leading_zeros();
        let low = u64::from(low) << zeros;
        let top = (u64::from(high) << 32 | u64::from(middle)) << zeros | low >> 32;
        let is_inexact = self.is_inexact || low as u32 > 0 || below.iter().any(|&limb| limb > 0);
        let highest_bit = power + 32 * (self.len as i32 - spare as i32) - 1 - zeros as i32;

        // A subnormal keeps fewer than 53 bits.
        let biased = highest_bit + 1023;
        let dropped = (11 + (1 - biased).max(0)) as u32;
        let Some(halves) = top.checked_shr(dropped - 1) else { return Some(0.0) };
        let is_above_half = is_inexact || halves << (dropped - 1) != top;
        let mantissa = (halves >> 1) + (halves & u64::from(is_above_half || halves & 2 > 0));
        // The mantissa's leading one adds to the exponent, and so does a carry from rounding.
        let bits = (((biased - 1).max(0) as u64) << 52) + mantissa;
        (bits < f64::INFINITY.to_bits()).then(|| f64::from_bits(bits))
    }
}
