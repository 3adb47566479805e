//! Splits source that Luau has accepted into words, brackets and the rest, so that nothing in a string or a comment is
//! taken for code.

use std::ops::Range;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Token<'a> {
    /// A name, a keyword, or some of a number.
    Word(&'a str),
    /// `(`, `[` or `{`, or a backtick for the text in front of an interpolated expression.
    Open(u8),
    /// The end of the bracket that was opened last.
    Close,
    Other,
}

pub(crate) struct Tokens<'a> {
    source: &'a str,
    at: usize,
    open: Vec<u8>,
    /// Whether an interpolated expression has just ended, so that its string goes on.
    in_string: bool,
}

impl<'a> Tokens<'a> {
    pub fn new(source: &'a str) -> Self {
        Self { source, at: 0, open: Vec::new(), in_string: false }
    }

    fn rest(&self) -> &'a [u8] {
        self.source.as_bytes().get(self.at..).unwrap_or_default()
    }

    fn skip_while(&mut self, skips: impl Fn(u8) -> bool) {
        self.at += self.rest().iter().take_while(|&&byte| skips(byte)).count();
    }

    /// Skips `[==[ ... ]==]`, if that is what comes next.
    fn skip_long_string(&mut self) -> bool {
        let [b'[', rest @ ..] = self.rest() else { return false };
        let level = rest.iter().take_while(|&&byte| byte == b'=').count();
        if rest.get(level) != Some(&b'[') {
            return false;
        }
        let closing = format!("]{}]", "=".repeat(level));
        self.at = self.source[self.at..].find(&closing).map_or(self.source.len(), |end| self.at + end + closing.len());
        true
    }

    fn skip_space_and_comments(&mut self) {
        loop {
            self.skip_while(|byte| byte <= b' ');
            if !self.rest().starts_with(b"--") {
                return;
            }
            self.at += 2;
            if !self.skip_long_string() {
                self.skip_while(|byte| !matches!(byte, b'\n' | b'\r'));
            }
        }
    }

    /// The rest of a string, up to its closing `quote` or its next interpolated expression.
    fn string(&mut self, quote: u8) -> Token<'a> {
        loop {
            let (length, token) = match self.rest() {
                [b'\\', b'u', b'{', ..] => (3, None),
                [b'\\', ..] => (2, None),
                [b'{', ..] if quote == b'`' => (1, Some(Token::Open(quote))),
                [byte, ..] => (1, (*byte == quote).then_some(Token::Other)),
                [] => (0, Some(Token::Other)),
            };
            self.at += length;
            if let Some(token) = token {
                return token;
            }
        }
    }

    fn token(&mut self) -> Option<Token<'a>> {
        let is_word = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_';
        let (start, &first) = (self.at, self.rest().first()?);
        if self.skip_long_string() {
            return Some(Token::Other);
        }
        self.at += 1;
        Some(match first {
            b'"' | b'\'' | b'`' => self.string(first),
            b'(' | b'[' | b'{' => Token::Open(first),
            b')' | b']' | b'}' => Token::Close,
            _ if is_word(first) => {
                self.skip_while(is_word);
                Token::Word(&self.source[start..self.at])
            }
            _ => Token::Other,
        })
    }
}

impl<'a> Iterator for Tokens<'a> {
    type Item = (Token<'a>, Range<usize>);

    fn next(&mut self) -> Option<Self::Item> {
        if !self.in_string {
            self.skip_space_and_comments();
        }
        let start = self.at;
        let token = if std::mem::take(&mut self.in_string) { self.string(b'`') } else { self.token()? };
        match token {
            Token::Open(bracket) => self.open.push(bracket),
            Token::Close => self.in_string = self.open.pop() == Some(b'`'),
            _ => {}
        }
        Some((token, start..self.at))
    }
}
