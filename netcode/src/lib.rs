//! Rollback sessions and replays for Lockjoint.
