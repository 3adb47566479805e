//! Bytes as their difference from earlier ones: how many to keep from the start and from the end, and what goes between.

use lockjoint_rules::bytes::{Malformed, Reader};
use serde::Serialize;

#[derive(Serialize)]
pub(crate) struct Splice<'a>([usize; 2], &'a [u8]);

impl<'a> Splice<'a> {
    pub fn between(old: &[u8], new: &'a [u8]) -> Self {
        let head = old.iter().zip(new).take_while(|(a, b)| a == b).count();
        let tail = old[head..].iter().rev().zip(new[head..].iter().rev()).take_while(|(a, b)| a == b).count();
        Self([head, tail], &new[head..new.len() - tail])
    }

    pub fn read(reader: &mut Reader<'a>) -> Result<Self, Malformed> {
        Ok(Self(reader.value()?, reader.sized()?))
    }

    pub fn apply(&self, old: &mut Vec<u8>) -> Result<(), Malformed> {
        let Self([head, tail], middle) = *self;
        let end = old.len().checked_sub(tail).filter(|&end| head <= end);
        old.splice(head..end.ok_or(Malformed("it alters bytes that are not there"))?, middle.iter().copied());
        Ok(())
    }
}
