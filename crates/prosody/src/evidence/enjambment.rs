use verse::grammar::{BreakKind, Mark};

use super::{Count, Device, Findings, Text};

/// The eye crosses a blank line before the sentence can go on.
const WEIGHT_ACROSS_A_STANZA: f32 = 1.5;

pub(super) fn find(text: &Text<'_>, lines: &mut [Findings]) {
    for (index, (findings, found)) in lines.iter_mut().zip(text.breaks).enumerate() {
        let words = text.syntax.line(index);
        let Some((found, (_, inner))) = found.as_ref().zip(words.split_last()) else { continue };
        let weight = if found.crosses_stanza { WEIGHT_ACROSS_A_STANZA } else { 1.0 };
        findings.count(Count::Breaks, 1.0);
        findings.count(Count::RunOn, weight * found.runs_on);
        findings.count(
            Count::Severed,
            weight * if found.kind == BreakKind::Strong { found.severs } else { found.severs / 2.0 },
        );
        findings.count(
            Count::InnerStops,
            found.runs_on * f32::from(inner.iter().any(|word| matches!(word.mark, Mark::Stop | Mark::Colon))),
        );
        let device = match found.kind {
            BreakKind::None => continue,
            BreakKind::Weak => Device::WeakBreak,
            BreakKind::Strong => Device::StrongBreak,
        };
        let across = if found.crosses_stanza { ", across a stanza gap" } else { "" };
        findings.note(device, &words[inner.len()..], format!("{}{across}", found.reason));
    }
}
