//! Units of measurement, as metadata columns such as `age_unit` name them.

#[derive(Clone, Copy, PartialEq)]
enum Dimension {
    Time,
    Mass,
    Length,
}

struct Unit {
    /// Lower-case and singular.
    names: &'static [&'static str],
    dimension: Dimension,
    /// The size in days, kilograms or metres.
    size: f64,
}

const DAYS_PER_YEAR: f64 = 365.25;
const UNITS: [Unit; 14] = {
    use Dimension::{Length, Mass, Time};
    [
        Unit { names: &["minute", "min"], dimension: Time, size: 1.0 / 1440.0 },
        Unit { names: &["hour", "hr", "h"], dimension: Time, size: 1.0 / 24.0 },
        Unit { names: &["day", "d"], dimension: Time, size: 1.0 },
        Unit { names: &["week", "wk", "w"], dimension: Time, size: 7.0 },
        Unit { names: &["month", "mo"], dimension: Time, size: DAYS_PER_YEAR / 12.0 },
        Unit { names: &["year", "yr", "y"], dimension: Time, size: DAYS_PER_YEAR },
        Unit { names: &["milligram", "mg"], dimension: Mass, size: 1e-6 },
        Unit { names: &["gram", "g"], dimension: Mass, size: 1e-3 },
        Unit { names: &["kilogram", "kg"], dimension: Mass, size: 1.0 },
        Unit { names: &["pound", "lb"], dimension: Mass, size: 0.45359237 },
        Unit { names: &["millimetre", "millimeter", "mm"], dimension: Length, size: 1e-3 },
        Unit { names: &["centimetre", "centimeter", "cm"], dimension: Length, size: 1e-2 },
        Unit { names: &["metre", "meter", "m"], dimension: Length, size: 1.0 },
        Unit { names: &["inch", "inches", "in"], dimension: Length, size: 0.0254 },
    ]
};

fn find_unit(name: &str) -> Option<&'static Unit> {
    let name = name.trim().to_lowercase();
    let singular = name.strip_suffix('s').filter(|stem| stem.len() > 1).unwrap_or(&name);
    UNITS.iter().find(|unit| unit.names.iter().any(|known| *known == name || *known == singular))
}

/// Whether `text` names a convertible unit, or has the form of a concentration.
pub(crate) fn is_unit_name(text: &str) -> bool {
    find_unit(text).is_some() || text.contains(['/', '%'])
}

/// Returns the factor that converts a value in `source_unit` to `target_unit`, if it is known.
pub(crate) fn find_conversion_factor(source_unit: &str, target_unit: &str) -> Option<f64> {
    if source_unit.eq_ignore_ascii_case(target_unit) {
        return Some(1.0);
    }
    let (source, target) = (find_unit(source_unit)?, find_unit(target_unit)?);
    (source.dimension == target.dimension).then(|| source.size / target.size)
}
