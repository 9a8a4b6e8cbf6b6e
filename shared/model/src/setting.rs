//! A configuration value together with where it came from.

/// Where the value of a setting was found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SettingSource {
    /// The scheduler's REST API shows it.
    Rest,
    /// The ResourceManager's `/conf` page shows it.
    Conf,
    /// It is in the scheduler's configuration store.
    Store,
    /// It is in the scheduler's file, or in a `yarn-site.xml` that is known to be the ResourceManager's.
    File,
    /// It is in this host's `yarn-site.xml`, which need not match the ResourceManager's.
    ClientFile,
    /// The user gave it on the command line.
    Flag,
    /// It was worked out from what the scheduler did.
    Inferred,
    /// A fix proposes it.
    Changed,
}

/// One setting of the configuration.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Setting<T> {
    /// No source that could be read says whether it is set.
    #[default]
    Unknown,
    /// It is known not to be set, so Hadoop's default or the parent queue's value applies.
    Default,
    Set(T, SettingSource),
}

impl<T> Setting<T> {
    /// Returns a setting from the REST API, which is unknown if the reply does not have it.
    pub fn from_rest(value: Option<T>) -> Self {
        value.map_or(Self::Unknown, |value| Self::Set(value, SettingSource::Rest))
    }

    pub fn inferred(value: T) -> Self {
        Self::Set(value, SettingSource::Inferred)
    }

    pub fn changed(value: T) -> Self {
        Self::Set(value, SettingSource::Changed)
    }

    pub fn value(&self) -> Option<&T> {
        match self {
            Self::Set(value, _) => Some(value),
            Self::Unknown | Self::Default => None,
        }
    }

    pub fn source(&self) -> Option<SettingSource> {
        match self {
            Self::Set(_, source) => Some(*source),
            Self::Unknown | Self::Default => None,
        }
    }

    pub fn is_unknown(&self) -> bool {
        matches!(self, Self::Unknown)
    }

    /// Takes the value of a less trusted source if this one is unknown.
    pub fn fill_from(&mut self, other: Self) {
        if self.is_unknown() {
            *self = other;
        }
    }

    /// Returns this setting if it is set, and otherwise the more general one that it falls back to.
    pub fn or<'a>(&'a self, general: &'a Self) -> &'a Self {
        if self.value().is_some() { self } else { general }
    }
}

impl<T: Copy> Setting<T> {
    pub fn get(&self) -> Option<T> {
        self.value().copied()
    }

    /// Returns the value, or Hadoop's default if it is known not to be set. Returns `None` if it is unknown.
    pub fn known_or_default(&self, default: T) -> Option<T> {
        match self {
            Self::Unknown => None,
            Self::Default => Some(default),
            Self::Set(value, _) => Some(*value),
        }
    }
}

impl Setting<bool> {
    /// Returns whether it is known to be set to true.
    pub fn is_on(&self) -> bool {
        self.get() == Some(true)
    }
}
