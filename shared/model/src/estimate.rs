//! A value that cannot always be read from outside the ResourceManager.

/// Which value to assume for something that is hidden. The worst case is the one that leaves the job the least.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Case {
    Worst,
    #[default]
    Likely,
    Best,
}

/// The range of values that something may have, and its most likely value.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Estimate<T> {
    pub worst: T,
    pub likely: T,
    pub best: T,
}

impl<T: Copy> Estimate<T> {
    pub fn exact(value: T) -> Self {
        Self { worst: value, likely: value, best: value }
    }

    pub fn pick(&self, case: Case) -> T {
        match case {
            Case::Worst => self.worst,
            Case::Likely => self.likely,
            Case::Best => self.best,
        }
    }
}
