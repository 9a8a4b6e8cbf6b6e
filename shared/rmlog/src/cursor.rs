//! Reads words, numbers and IDs from a message, which may not be valid UTF-8.

use memchr::{memchr_iter, memchr3};
use yarn_model::{AppId, AttemptId, ContainerId};

use super::event::ContainerSize;

/// No host, queue or user has a longer name.
const MAX_WORD_LENGTH: usize = 300;

/// A position in a message, stored as the bytes from there to the end.
#[derive(Clone, Copy)]
pub struct Cursor<'a>(pub &'a [u8]);

impl<'a> Cursor<'a> {
    /// Moves past `prefix`, if the text starts with it.
    #[inline]
    pub fn skip(self, prefix: &str) -> Option<Self> {
        self.0.strip_prefix(prefix.as_bytes()).map(Self)
    }

    #[inline]
    pub fn starts_with(self, prefix: &str) -> bool {
        self.0.starts_with(prefix.as_bytes())
    }

    /// Moves past the first occurrence of `label`. This is fastest if the label starts with a rare letter.
    #[inline]
    pub fn after(self, label: &str) -> Option<Self> {
        memchr_iter(*label.as_bytes().first()?, self.0).find_map(|start| Self(&self.0[start..]).skip(label))
    }

    fn word_length(self) -> usize {
        memchr3(b' ', b'\t', b',', self.0).unwrap_or(self.0.len())
    }

    /// Returns the text up to the next space, tab or comma.
    pub fn word(self) -> &'a str {
        Self(&self.0[..self.word_length()]).rest()
    }

    /// Returns a state's name, such as `FINAL_SAVING`. A layout may put another field directly after it.
    pub fn state(self) -> &'a str {
        let length = self.0.iter().take_while(|&&byte| byte.is_ascii_uppercase() || byte == b'_').count();
        Self(&self.0[..length]).rest()
    }

    pub fn after_word(self) -> Self {
        Self(&self.0[self.word_length()..])
    }

    /// Returns the text up to the first invalid byte, and at most `MAX_WORD_LENGTH` bytes of it.
    pub fn rest(self) -> &'a str {
        let start = &self.0[..self.0.len().min(MAX_WORD_LENGTH)];
        str::from_utf8(start).unwrap_or_else(|_| start.utf8_chunks().next().map_or("", |chunk| chunk.valid()))
    }

    pub fn number(self) -> Option<u64> {
        self.digits().map(|(number, _)| number)
    }

    /// Returns the number at the start, and the position after it.
    fn digits(self) -> Option<(u64, Self)> {
        const MAX_DIGITS: usize = 18;
        let mut number = 0;
        let mut length = 0;
        for digit in self.0.iter().take(MAX_DIGITS).take_while(|byte| byte.is_ascii_digit()) {
            number = number * 10 + u64::from(digit - b'0');
            length += 1;
        }
        (length > 0).then(|| (number, Self(&self.0[length..])))
    }

    fn app_and_rest(self) -> Option<(AppId, Self)> {
        let (cluster, rest) = self.digits()?;
        let (number, rest) = rest.skip("_")?.digits()?;
        Some((AppId { cluster, number }, rest))
    }

    /// Returns the application, if the text starts with the ID of an application or an attempt.
    pub fn app(self) -> Option<AppId> {
        Some(self.skip("application_").or_else(|| self.skip("appattempt_"))?.app_and_rest()?.0)
    }

    pub fn attempt(self) -> Option<AttemptId> {
        let (app, rest) = self.skip("appattempt_")?.app_and_rest()?;
        Some(AttemptId { app, number: rest.skip("_")?.number()?.try_into().ok()? })
    }

    pub fn container(self) -> Option<ContainerId> {
        let rest = self.skip("container_")?;
        let (epoch, rest) = match rest.skip("e") {
            Some(rest) => rest.digits().and_then(|(epoch, rest)| Some((epoch, rest.skip("_")?)))?,
            None => (0, rest),
        };
        let (app, rest) = rest.app_and_rest()?;
        let (attempt, rest) = rest.skip("_")?.digits()?;
        let attempt = AttemptId { app, number: attempt.try_into().ok()? };
        let number_start = rest.skip("_")?;
        let (number, end) = number_start.digits()?;
        // The number has at least six digits. In a truncated line, it would be that of another container.
        if number_start.0.len() - end.0.len() < 6 {
            return None;
        }
        Some(ContainerId { attempt, epoch: epoch.try_into().ok()?, number })
    }

    /// Parses `<memory:1024, vCores:1>`.
    pub fn size(self) -> Option<ContainerSize> {
        let (memory_mb, rest) = self.skip("<memory:")?.digits()?;
        Some(ContainerSize {
            memory_mb: memory_mb.try_into().ok()?,
            vcores: rest.after("vCores:")?.number()?.try_into().ok()?,
        })
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(yarn_test_support::seeded(128))]

        #[test]
        fn ids_read_back(cluster in 0..1_u64 << 50, app in 0..9_999_999_u64, attempt in 0..999_u32, epoch in 0..200_u32, number in 0..1_u64 << 40) {
            let attempt = AttemptId { app: AppId { cluster, number: app }, number: attempt };
            let container = ContainerId { attempt, epoch, number };
            prop_assert_eq!(Cursor(format!("{container}, x").as_bytes()).container(), Some(container));
            prop_assert_eq!(Cursor(attempt.to_string().as_bytes()).attempt(), Some(attempt));
            prop_assert_eq!(Cursor(attempt.app.to_string().as_bytes()).app(), Some(attempt.app));
        }
    }
}
