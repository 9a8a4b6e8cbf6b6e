//! The reports of `yarn-collect`.
