//! Deterministic 3D physics with joints, in I32F32 fixed point.

#![no_std]
