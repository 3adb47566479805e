//! Markdown tables that also read well in a terminal.

/// The first row is the heading. The first column is set left, and the others right.
pub fn markdown(rows: &[Vec<String>]) -> String {
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let widths: Vec<_> = (0..rows[0].len()).map(width).collect();
    let mut text = String::new();
    for (index, row) in rows.iter().enumerate() {
        text += &format!("| {:1$} |", row[0], widths[0]);
        text.extend(row.iter().zip(&widths).skip(1).map(|(cell, &width)| format!(" {cell:>width$} |")));
        if index == 0 {
            text += &format!("\n|{}|", "-".repeat(widths[0] + 2));
            text.extend(widths[1..].iter().map(|width| format!("{}:|", "-".repeat(width + 1))));
        }
        text.push('\n');
    }
    text
}

pub fn heading(titles: &[&str]) -> Vec<Vec<String>> {
    vec![titles.iter().map(|&title| title.into()).collect()]
}

pub fn row(name: &str, cells: impl IntoIterator<Item = String>) -> Vec<String> {
    [name.to_owned()].into_iter().chain(cells).collect()
}

/// Three significant digits, or every digit before the point.
pub fn figure(value: f64) -> String {
    let decimals = (2.0 - value.log10().floor()).clamp(0.0, 5.0) as usize;
    format!("{value:.decimals$}")
}
