//! The time of a by-value `map` for each cell, against the length of the list.

use std::path::Path;

use anyhow::Result;
use plotters::prelude::*;

use crate::results::Results;

const LINES: [(&str, &str, RGBColor); 4] = [
    ("recursive", "with the recursive crate", RGBColor(213, 94, 0)),
    ("original", "with no attribute", RGBColor(120, 120, 120)),
    ("safe_loop", "as a safe loop by hand", RGBColor(0, 158, 115)),
    ("modcons", "with #[tailrec_mod_constr]", RGBColor(0, 114, 178)),
];

pub fn draw(results: &Results, path: &Path) -> Result<()> {
    let area = SVGBackend::new(path, (720, 400)).into_drawing_area();
    area.fill(&WHITE)?;
    let mut chart = ChartBuilder::on(&area)
        .caption("map over a boxed list, by value", ("sans-serif", 20))
        .margin(20)
        .margin_right(40)
        .x_label_area_size(40)
        .y_label_area_size(50)
        .build_cartesian_2d((3.0..1e6).log_scale(), (0.5..400.0).log_scale())?;
    let whole = |number: &f64| format!("{number}");
    chart
        .configure_mesh()
        .max_light_lines(0)
        .x_desc("cells")
        .y_desc("nanoseconds a cell")
        .x_label_formatter(&whole)
        .y_label_formatter(&whole)
        .label_style(("sans-serif", 14))
        .draw()?;
    for (contender, label, colour) in LINES {
        let point = |(size, times): (&str, &std::collections::BTreeMap<_, f64>)| {
            let cells: f64 = size.parse().ok()?;
            Some((cells, times.get(contender)? / cells))
        };
        let mut points: Vec<_> = results.of("map/u64").filter_map(point).collect();
        points.sort_by(|a, b| a.0.total_cmp(&b.0));
        chart
            .draw_series(LineSeries::new(points, colour.stroke_width(2)).point_size(3))?
            .label(label)
            .legend(move |(x, y)| PathElement::new([(x, y), (x + 20, y)], colour.stroke_width(2)));
    }
    let mut legend = chart.configure_series_labels();
    legend
        .position(SeriesLabelPosition::UpperLeft)
        .background_style(WHITE)
        .label_font(("sans-serif", 14))
        .draw()?;
    Ok(area.present()?)
}
