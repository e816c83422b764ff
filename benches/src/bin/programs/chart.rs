//! The README's chart: the time of each program in each of its three forms.

use anyhow::Result;
use plotters::prelude::*;

const PATH: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/programs.svg");

const FORMS: [(&str, RGBColor); 3] = [
    ("OCaml", RGBColor(213, 94, 0)),
    ("plain Rust", RGBColor(150, 150, 150)),
    ("Rust with modcons", RGBColor(0, 114, 178)),
];

/// The programs are 1 apart.
const BAR_WIDTH: f64 = 0.25;

pub fn draw(programs: &[(&str, [f64; 3])]) -> Result<()> {
    let area = SVGBackend::new(PATH, (720, 300)).into_drawing_area();
    area.fill(&WHITE)?;
    let longest = programs.iter().flat_map(|(_, seconds)| *seconds).fold(0.0, f64::max);
    let mut chart = ChartBuilder::on(&area)
        .margin(15)
        .x_label_area_size(25)
        .y_label_area_size(50)
        .build_cartesian_2d(-0.5..programs.len() as f64 - 0.5, 0.0..longest * 1.05)?;
    chart
        .configure_mesh()
        .disable_x_mesh()
        .light_line_style(WHITE)
        .x_labels(programs.len())
        .x_label_formatter(&|at| programs[at.round() as usize].0.to_owned())
        .y_desc("seconds of CPU")
        .label_style(("sans-serif", 15))
        .draw()?;
    for (form, (label, colour)) in FORMS.into_iter().enumerate() {
        let bars = programs.iter().enumerate().map(|(at, (_, seconds))| {
            let left = at as f64 + (form as f64 - 1.5) * BAR_WIDTH;
            Rectangle::new([(left, 0.0), (left + BAR_WIDTH, seconds[form])], colour.filled())
        });
        chart
            .draw_series(bars)?
            .label(label)
            .legend(move |(x, y)| Rectangle::new([(x, y - 6), (x + 18, y + 6)], colour.filled()));
    }
    let mut legend = chart.configure_series_labels();
    legend
        .position(SeriesLabelPosition::UpperMiddle)
        .background_style(WHITE)
        .label_font(("sans-serif", 15))
        .draw()?;
    Ok(area.present()?)
}
