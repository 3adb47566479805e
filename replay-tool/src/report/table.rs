//! Aligned columns for the terminal.

use std::fmt;

use console::{Alignment, measure_text_width, pad_str, truncate_str};

use crate::console::printable;

/// Wider cells are cut, so that one long name cannot stretch every line.
pub const MAX_CELL_WIDTH: usize = 64;

pub struct Table<const N: usize> {
    alignments: [Alignment; N],
    rows: Vec<[String; N]>,
    /// How many columns, from the left, are cut.
    cut: usize,
}

impl<const N: usize> Table<N> {
    /// A heading that starts with `>` is for a column of numbers, set to the right.
    pub fn new(headings: [&str; N]) -> Self {
        let alignments = headings.map(|text| if text.starts_with('>') { Alignment::Right } else { Alignment::Left });
        let mut table = Self { alignments, rows: Vec::new(), cut: N };
        table.row(headings.map(|text| text.trim_start_matches('>').into()));
        table
    }

    pub fn headless() -> Self {
        Self { alignments: [Alignment::Left; N], rows: Vec::new(), cut: N }
    }

    /// For text that is compared as well as read.
    pub fn with_last_column_whole(self) -> Self {
        Self { cut: N - 1, ..self }
    }

    pub fn row(&mut self, cells: [String; N]) {
        let mut cells = cells.map(printable);
        cells[..self.cut].iter_mut().for_each(|cell| *cell = truncate_str(cell, MAX_CELL_WIDTH, "...").into_owned());
        self.rows.push(cells);
    }
}

impl<const N: usize> fmt::Display for Table<N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let widest = |column: usize| self.rows.iter().map(|row| measure_text_width(&row[column])).max().unwrap_or(0);
        let widths: [usize; N] = std::array::from_fn(widest);
        let line = |row: &[String; N]| {
            let cells: Vec<_> = (0..N).map(|i| pad_str(&row[i], widths[i], self.alignments[i], None)).collect();
            format!("  {}", cells.join("  ")).trim_end().to_owned()
        };
        f.write_str(&self.rows.iter().map(line).collect::<Vec<_>>().join("\n"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_cell_is_cut_unless_its_column_is_kept_whole() {
        let long = "x".repeat(100);
        let printed = |mut table: Table<2>| {
            table.row([long.clone(), long.clone()]);
            table.to_string()
        };
        assert!(printed(Table::headless()).ends_with("x..."));
        assert!(printed(Table::headless().with_last_column_whole()).ends_with(&format!("x...  {long}")));
    }
}
