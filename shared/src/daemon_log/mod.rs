//! Finds and fetches a stretch of a daemon's own log.
