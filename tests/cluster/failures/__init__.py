"""Jobs that really fail, with what is true of each: for tests/live_failures.rs, and to be recorded."""
