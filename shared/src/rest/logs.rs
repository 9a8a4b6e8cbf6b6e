//! Container logs, as NodeManagers and log servers give them.
