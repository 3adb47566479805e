//! Looks up rising keys in a sorted list, in one pass.

pub(crate) struct Cursor<'a, T>(pub &'a [T]);

impl<'a, T> Cursor<'a, T> {
    #[inline]
    pub fn seek<K: Ord>(&mut self, wanted: K, key: impl Fn(&T) -> K) -> Option<&'a T> {
        while let [first, rest @ ..] = self.0
            && key(first) < wanted
        {
            self.0 = rest;
        }
        self.0.first().filter(|first| key(first) == wanted)
    }

    /// All the items with this key.
    #[inline]
    pub fn run<K: Ord + Copy>(&mut self, wanted: K, key: impl Fn(&T) -> K) -> &'a [T] {
        self.seek(wanted, &key);
        let run;
        (run, self.0) = self.0.split_at(self.0.iter().take_while(|item| key(item) == wanted).count());
        run
    }
}
