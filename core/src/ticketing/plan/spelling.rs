//! Names that people have typed in more than one way, such as `Stalls` and `stalls.`.

use std::collections::{BTreeMap, BTreeSet};

use super::PlanSeat;
use super::parse::ParsedPlan;
use crate::Label;

const MAX_WARNINGS: usize = 20;

/// The text with ASCII in place of the full-width forms that East Asian keyboards type.
pub(super) fn narrow(text: &str) -> String {
    let ascii = |letter: char| match letter {
        '\u{ff01}'..='\u{ff5e}' => char::from((u32::from(letter) - 0xfee0) as u8),
        _ => letter,
    };
    text.chars().map(ascii).collect()
}

/// What is left of a name without its case, width, spaces and final full stop.
fn folded(name: &str) -> String {
    let visible =
        |letter: &char| !letter.is_whitespace() && !matches!(letter, '\u{200b}' | '\u{feff}');
    narrow(name).to_lowercase().trim_end_matches('.').chars().filter(visible).collect()
}

/// Whether a character is an accent or a part of a Hangul syllable, stored apart from its letter.
fn is_combining(letter: char) -> bool {
    matches!(letter, '\u{300}'..='\u{36f}' | '\u{1160}'..='\u{11ff}' | '\u{3099}'..='\u{309a}')
}

/// The name with `?` for each letter that is not ASCII, whether or not its accents are stored apart.
fn outline(name: &str) -> String {
    let mut outline = String::new();
    for letter in name.chars() {
        if is_combining(letter) {
            outline.pop();
        }
        outline.push(if letter.is_ascii() { letter } else { '?' });
    }
    outline
}

impl ParsedPlan {
    /// Gives each block, row and category its most common spelling. Names that would then clash are
    /// meant to differ, and stay as they are.
    pub(super) fn unify_spellings(&mut self) -> Result<(), crate::Error> {
        self.unify("block", |_| None, |seat| &mut seat.block)?;
        self.unify("row", |seat| Some(seat.block.clone()), |seat| &mut seat.row)?;
        self.unify("category", |_| None, |seat| &mut seat.category)
    }

    fn unify(
        &mut self,
        kind: &str,
        within: fn(&PlanSeat) -> Option<Label>,
        name: fn(&mut PlanSeat) -> &mut Label,
    ) -> Result<(), crate::Error> {
        let mut spellings = BTreeMap::<_, Vec<usize>>::new();
        for (index, seat) in self.seats.iter_mut().enumerate() {
            spellings.entry((within(seat), name(seat).clone())).or_default().push(index);
        }
        check_accents(kind, spellings.keys())?;
        let mut commonest_first = Vec::from_iter(spellings);
        commonest_first.sort_by_key(|(_, seats)| (std::cmp::Reverse(seats.len()), seats[0]));
        let mut alike = BTreeMap::<_, Vec<_>>::new();
        for ((scope, spelling), seats) in commonest_first {
            alike.entry((scope, folded(&spelling))).or_default().push((spelling, seats));
        }
        for group in alike.into_values().filter(|group| group.len() > 1) {
            let (usual, other) = (&group[0].0, &group[1].0);
            let members = || group.iter().flat_map(|(_, seats)| seats.iter().copied());
            let renamed = members().map(|index| {
                let mut seat = self.seats[index].clone();
                *name(&mut seat) = usual.clone();
                seat.name()
            });
            let warning = if BTreeSet::from_iter(renamed).len() == members().count() {
                members().for_each(|index| *name(&mut self.seats[index]) = usual.clone());
                format!("{kind} \"{other}\" is read as \"{usual}\"")
            } else {
                format!("{kind} \"{usual}\" and {kind} \"{other}\" are spelt alike: are they one?")
            };
            self.warnings.extend((self.warnings.len() < MAX_WARNINGS).then_some(warning));
        }
        Ok(())
    }
}

/// Refuses two names that may look the same, of which only one has its accents stored apart.
fn check_accents<'a>(
    kind: &str,
    names: impl Iterator<Item = &'a (Option<Label>, Label)>,
) -> Result<(), crate::Error> {
    let mut seen = BTreeMap::new();
    for (scope, name) in names.filter(|(_, name)| !name.is_ascii()) {
        let apart = name.contains(is_combining);
        if let Some(other) = seen.get(&(scope, outline(name), !apart)) {
            let problem = format_args!(
                "{kind} \"{name}\" and {kind} \"{other}\" store their accents in different ways \
                 (NFC and NFD): type them alike"
            );
            return Err(super::invalid_plan(None, problem));
        }
        seen.insert((scope, outline(name), apart), name);
    }
    Ok(())
}
