//! Draws the advice on one job.

use yarn_output::escape;
use yarn_output::screen::{Column, Screen, Tone};
use yarn_output::units::{counted, memory, ranged};
use yarn_sizing::Action;

use super::job::{JobReport, RoleReport};
use super::sentences::{percent, role_noun};
use crate::report_parts::json_word;
use crate::report_parts::past::draw_gaps;
use crate::size::scheduling::FitComparison;

/// The width of a field's label and of the indent below it.
const COMMAND_INDENT: usize = 16;

pub fn draw(screen: &mut Screen, job: &JobReport) {
    screen.paragraph(Tone::Strong, &job.summary);
    screen.blank();
    let columns = [
        Column::word("ROLE"),
        Column::number("ASKED"),
        Column::number("PEAK"),
        Column::number("USED"),
        Column::number("HEAP PEAK"),
        Column::number("SAMPLES"),
        Column::text("ADVICE"),
    ];
    screen.table(&columns, job.roles.iter().map(row).collect());
    screen.blank();

    draw_flags(screen, "Use", "these options in place of the job's present ones:", &job.sizing_flags);
    draw_flags(screen, "To measure", "add these options to the next run:", &job.measuring_flags);
    draw_effect(screen, job);
    for role in &job.roles {
        screen.field(&json_word(role.role), Tone::Dim, &role.explanation);
    }
    if let Some(cores) = job.cores.as_ref().filter(|cores| !cores.remarks.is_empty()) {
        screen.field("Cores", Tone::Doubt, &cores.remarks.join(" "));
    }
    let runs =
        if job.runs == 1 { job.id.clone() } else { format!("{} and {}", job.id, counted(job.runs - 1, "other run")) };
    let basis = format!("{runs}, from {}, with {} headroom.", job.sources.join(" and "), percent(job.headroom));
    screen.field("Based on", Tone::Dim, &basis);
    draw_gaps(screen, &job.gaps);
}

fn row(role: &RoleReport) -> (Tone, Vec<String>) {
    let size = |mb: Option<i64>| mb.map_or("?".to_owned(), memory);
    let used = role.peak_mb.map_or("?".to_owned(), |peak_mb| percent(peak_mb as f64 / role.container_mb.max(1) as f64));
    let tone = match role.action {
        Action::Shrink => Tone::Doubt,
        Action::Grow => Tone::Bad,
        Action::Keep | Action::Measure => Tone::Plain,
    };
    let cells = vec![
        json_word(role.role),
        memory(role.container_mb),
        size(role.peak_mb),
        used,
        size(role.heap_peak_mb),
        role.samples.to_string(),
        role.advice_cell(),
    ];
    (tone, cells)
}

/// Prints options so that they can be pasted into a shell. Lines are continued with a backslash.
fn draw_flags(screen: &mut Screen, label: &str, text: &str, flags: &[Vec<String>]) {
    if flags.is_empty() {
        return;
    }
    let width = screen.width().saturating_sub(COMMAND_INDENT + " \\".len());
    let mut lines: Vec<String> = Vec::new();
    for flag in flags {
        let flag = flag.iter().map(|word| escape::shell(word)).collect::<Vec<_>>().join(" ");
        match lines.last_mut() {
            Some(line) if line.len() + 1 + flag.len() <= width => *line += &format!(" {flag}"),
            Some(line) => {
                *line += " \\";
                lines.push(flag);
            }
            None => lines.push(flag),
        }
    }
    screen.field(label, Tone::Strong, text);
    screen.commands(&lines);
}

fn draw_effect(screen: &mut Screen, job: &JobReport) {
    let mut sentences = Vec::new();
    if job.saved_gib_hours != 0.0 {
        let amount = gib_hours_text(job.saved_gib_hours.abs());
        let more = if job.saved_gib_hours < 0.0 { " more" } else { "" };
        sentences.push(format!("{amount} GiB-hours{more} a run."));
    }
    sentences.extend(job.fit.as_ref().map(fit_sentence));
    if !sentences.is_empty() {
        let label = match job.saved_gib_hours {
            0.0 => "Queue",
            ..0.0 => "Costs",
            _ => "Saves",
        };
        screen.field(label, Tone::Strong, &sentences.join(" "));
    }
}

fn fit_sentence(fit: &FitComparison) -> String {
    let plural = if ranged(fit.after) == "1" { "" } else { "s" };
    let comparison = if fit.after == fit.before {
        ", as with today's size".to_owned()
    } else {
        format!(" instead of {}", ranged(fit.before))
    };
    format!("In {}, {} {}{plural} could start now{comparison}.", fit.queue, ranged(fit.after), role_noun(fit.role))
}

/// Keeps two significant digits of a small number.
pub fn gib_hours_text(hours: f64) -> String {
    match hours {
        0.0 => "0".to_owned(),
        ..0.1 => format!("{hours:.3}"),
        ..1.0 => format!("{hours:.2}"),
        ..10.0 => format!("{hours:.1}"),
        _ => format!("{hours:.0}"),
    }
}
