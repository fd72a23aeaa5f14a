//! The ways in which a numeral may be read aloud.

const ENGLISH: &str = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen \
    seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety hundred thousand";
const GERMAN: &str = "null ein zwei drei vier fünf sechs sieben acht neun zehn elf zwölf dreizehn vierzehn fünfzehn sechzehn \
    siebzehn achtzehn neunzehn zwanzig dreissig vierzig fünfzig sechzig siebzig achtzig neunzig hundert tausend";

fn cardinal(number: usize, german: bool) -> String {
    let name =
        |index: usize| if german { GERMAN } else { ENGLISH }.split(' ').nth(index).unwrap_or_default().to_owned();
    let large = |unit: usize, name: String| {
        let rest =
            if number.is_multiple_of(unit) { String::new() } else { format!(" {}", cardinal(number % unit, german)) };
        format!("{} {name}{rest}", cardinal(number / unit, german))
    };
    match number {
        0..=20 => name(number),
        21..100 if number.is_multiple_of(10) => name(18 + number / 10),
        21..100 if german => format!("{}und{}", name(number % 10), name(18 + number / 10)),
        21..100 => format!("{} {}", name(18 + number / 10), name(number % 10)),
        100..1_000 => large(100, name(28)),
        _ => large(1_000, name(29)),
    }
}

fn ordinal(number: usize, german: bool) -> String {
    const IRREGULAR: [(&str, &str); 8] = [
        ("one", "first"),
        ("two", "second"),
        ("three", "third"),
        ("five", "fifth"),
        ("ein", "ersten"),
        ("drei", "dritten"),
        ("sieben", "siebten"),
        ("acht", "achten"),
    ];
    let cardinal = cardinal(number, german);
    let irregular =
        IRREGULAR.iter().find_map(|(plain, ordinal)| Some(format!("{}{ordinal}", cardinal.strip_suffix(plain)?)));
    irregular.unwrap_or_else(|| {
        format!(
            "{cardinal}{}",
            if !german {
                "th"
            } else if number < 20 {
                "ten"
            } else {
                "sten"
            }
        )
    })
}

/// The likeliest first. A word with no digit has none.
pub(super) fn readings(word: &str, has_stop: bool, german: bool) -> Vec<String> {
    if word == "&" {
        return vec![if german { "und" } else { "and" }.to_owned()];
    }
    let spell = |digits: &str| match digits.parse() {
        Ok(number) if digits.len() <= 6 => cardinal(number, german),
        _ => digits
            .chars()
            .take(24)
            .filter_map(|digit| digit.to_digit(10))
            .map(|digit| cardinal(digit as usize, german))
            .collect::<Vec<_>>()
            .join(" "),
    };
    let groups: Vec<_> = word.split(|c: char| !c.is_ascii_digit()).filter(|digits| !digits.is_empty()).collect();
    let ending = word.trim_start_matches(|c: char| c.is_ascii_digit());
    let [digits] = groups[..] else {
        let apart = groups.iter().map(|digits| spell(digits)).collect::<Vec<_>>();
        return if groups.is_empty() {
            Vec::new()
        } else {
            vec![apart.join(" "), apart.join(if german { " uhr " } else { " point " }), spell(&groups.concat())]
        };
    };
    let Some(number) = digits.parse::<usize>().ok().filter(|_| digits.len() <= 6) else { return vec![spell(digits)] };
    let year = (1_100..2_100).contains(&number).then(|| match (cardinal(number / 100, german), number % 100) {
        (century, 0) => format!("{century} {}", if german { "hundert" } else { "hundred" }),
        (century, rest) => format!("{century}{}{}", if german { "hundert" } else { " " }, cardinal(rest, german)),
    });
    match ending {
        "st" | "nd" | "rd" | "th" => vec![ordinal(number, german)],
        _ if has_stop && german && number < 100 => vec![ordinal(number, german), cardinal(number, german)],
        "" => year
            .into_iter()
            .chain([cardinal(number, german)])
            .chain((number <= 31).then(|| ordinal(number, german)))
            .collect(),
        _ => vec![word.replace(digits, &format!(" {} ", spell(digits))).trim().to_owned()],
    }
}
