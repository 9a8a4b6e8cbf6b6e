//! Fetches an application's attempts and logs.
