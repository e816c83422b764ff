//! The README's chart: the time of each program in each of its three forms.

use anyhow::Result;
use plotters::prelude::*;

const PATH: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/programs.svg");

const FORMS: [(&str, RGBColor); 3] = [
    ("OCaml", RGBColor(213, 94, 0)),
    ("plain Rust", RGBColor(150, 150, 150)),
    ("Rust with modcons", RGBColor(0, 114, 178)),
];

/// Each program has a place on the axis for each form, and one more for a gap.
const PLACES: usize = FORMS.len() + 1;

pub fn draw(programs: &[(&str, [f64; 3])]) -> Result<()> {
    let area = SVGBackend::new(PATH, (720, 300)).into_drawing_area();
    area.fill(&WHITE)?;
    let longest = programs.iter().flat_map(|(_, seconds)| *seconds).fold(0.0, f64::max);
    let places = PLACES * programs.len();
    let mut chart = ChartBuilder::on(&area)
        .margin(15)
        .x_label_area_size(25)
        .y_label_area_size(50)
        .build_cartesian_2d((0..places - 2).into_segmented(), 0.0..longest * 1.05)?;
    let name = |place: &SegmentValue<usize>| match place {
        SegmentValue::CenterOf(place) if place % PLACES == 1 => {
            programs[place / PLACES].0.to_owned()
        }
        _ => String::new(),
    };
    chart
        .configure_mesh()
        .disable_x_mesh()
        .max_light_lines(0)
        .set_all_tick_mark_size(0)
        .x_labels(places)
        .x_label_formatter(&name)
        .y_desc("seconds of CPU")
        .label_style(("sans-serif", 15))
        .draw()?;
    for (form, (label, colour)) in FORMS.into_iter().enumerate() {
        let bars = programs
            .iter()
            .enumerate()
            .map(|(at, (_, seconds))| (PLACES * at + form, seconds[form]));
        chart
            .draw_series(Histogram::vertical(&chart).style(colour.filled()).margin(1).data(bars))?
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
