"""How units and currencies are written in prose, and Pint's name for each.

Pint's own parser would read "a", "at", "in" and "us" as units, so only what is listed here counts.
A spelling with several readings has them all, split by "|". A reading after "~" is a loose one,
which is never more than consistent.
"""

_PREFIXES = {"p": "pico", "n": "nano", "µ": "micro", "μ": "micro", "u": "micro", "m": "milli"}
_PREFIXES |= {"c": "centi", "d": "deci", "h": "hecto", "k": "kilo", "M": "mega", "G": "giga"}
_PREFIXES |= {"T": "tera", "P": "peta"}

# Pint's name, the symbol, the prefixes in use, and other names.
_METRIC = (
    ("gram", "g", "nµμumk", "gramme"),
    ("meter", "m", "nµμumck", "metre"),
    ("liter", "L", "µμumcd", "litre"),
    ("liter", "l", "µμumcd", ""),
    ("second", "s", "nµμm", ""),
    ("watt", "W", "mkMGT", ""),
    ("watt_hour", "Wh", "kMGT", "watt hour"),
    ("volt", "V", "mk", ""),
    ("ampere", "A", "µμm", "amp"),
    ("ampere_hour", "Ah", "m", "amp hour,ampere hour"),
    ("ohm", "Ω", "mkM", ""),
    ("farad", "F", "pnµμu", ""),
    ("hertz", "Hz", "kMGT", ""),
    ("joule", "J", "kMG", ""),
    ("electron_volt", "eV", "kMGT", "electron volt,electronvolt"),
    ("newton", "N", "k", ""),
    ("pascal", "Pa", "hkMG", ""),
    ("bar", "bar", "m", ""),
    ("mole", "mol", "nµμum", ""),
    ("sievert", "Sv", "µμm", ""),
)
_DOLLARS = "USD|CAD|AUD|NZD|SGD|HKD|MXN"
_TEMPERATURE = "degC|degF|degree"

# Symbols keep their case. Names don't, and take a plural "s".
_SYMBOLS = {
    "microgram": "mcg",
    "kilogram": "Kg KG kgs",
    "gram": "gm",
    "kilometer": "Km KM kms",
    "milliliter": "cc ML",
    "mile": "mi",
    "foot": "ft ′",
    "inch": "in ″",
    "yard": "yd yds",
    "pound": "lb lbs",
    "ounce|fluid_ounce": "oz",
    "metric_ton": "t",
    "hectare": "ha",
    "hour": "h",
    "day": "d",
    "degC": "°C ºC ℃ C °c",
    "degF": "°F ºF ℉ F °f",
    _TEMPERATURE: "° º",
    "kelvin": "K",
    "percent": "% ％",
    "permille": "‰",
    "ppm": "ppm",
    "percentage_point": "pp",
    "kilocalorie": "kcal Cal",
    "kilocalorie|calorie": "cal",
    "psi": "psi PSI",
    "mmHg": "mmHg",
    "atmosphere": "atm",
    "horsepower": "hp HP bhp",
    "kilowatt": "kw KW",
    "kilowatt_hour": "kwh KWh",
    "newton*meter": "Nm",
    "astronomical_unit": "AU",
    "international_unit": "IU iu",
    "milliequivalent": "mEq",
    "sound_level": "dB dBA",
    "pixel": "px",
    "BTU": "BTU BTUs Btu",
    "mile/hour": "mph MPH",
    "kilometer/hour": "kph kmh kmph",
    "mile/gallon": "mpg MPG",
    "/minute": "rpm RPM bpm BPM",
    "/second": "fps FPS",
    "USD": "US$",
    "CAD": "C$ CA$",
    "AUD": "A$ AU$",
    "NZD": "NZ$",
    "HKD": "HK$",
    "SGD": "S$",
    "BRL": "R$",
    _DOLLARS: "$",
    "EUR": "€",
    "GBP": "£",
    "JPY|CNY": "¥",
    "CNY": "RMB",
    "INR": "₹ Rs Rs.",
    "KRW": "₩",
    "RUB": "₽",
    "TRY": "₺",
    "ILS": "₪",
    "NGN": "₦",
    "SEK|NOK|DKK": "kr",
    "PLN": "zł",
    "cent_USD|cent_EUR": "¢",
    "cent_GBP": "p",
}
_NAMES = {
    "kilogram": "kilo",
    "micrometer": "micron",
    "mile": "mile",
    "nautical_mile": "nautical mile",
    "foot": "foot,feet",
    "inch": "inch,inches",
    "yard": "yard",
    "light_year": "light year",
    "astronomical_unit": "astronomical unit",
    "acre": "acre",
    "hectare": "hectare",
    "pound|GBP": "pound",
    "stone": "stone",
    "ounce|fluid_ounce": "ounce",
    "fluid_ounce": "fluid ounce,fl oz,fl. oz",
    "metric_ton": "tonne,metric ton,metric tonne",
    "short_ton|metric_ton|long_ton": "ton",
    "carat": "carat",
    "teaspoon": "teaspoon,tsp,teaspoonful",
    "tablespoon": "tablespoon,tbsp,tablespoonful",
    "cup": "cup",
    "pint|imperial_pint": "pint",
    "quart": "quart,qt",
    "gallon|imperial_gallon": "gallon,gal",
    "second": "sec",
    "minute": "minute,min",
    "hour": "hour,hr",
    "day": "day,calendar day",
    "business_day": "business day,working day,work day,workday,weekday",
    "week": "week,wk",
    "fortnight": "fortnight",
    "month": "month,mo,calendar month",
    "year": "year,yr,calendar year",
    "decade_of_years": "decade",
    "century": "century,centuries",
    "degC": "degrees celsius,degree celsius,degrees centigrade,degrees c,deg c,celsius,° c",
    "degF": "degrees fahrenheit,degree fahrenheit,degrees f,deg f,fahrenheit,° f",
    _TEMPERATURE: "degree,deg",
    "kelvin": "kelvin,degrees kelvin",
    "radian": "radian",
    "percent": "percent,per cent,pct",
    "ppm": "parts per million",
    "percentage_point": "percentage point",
    "basis_point": "basis point",
    "kilocalorie|calorie": "calorie",
    "kilocalorie": "kilocalorie",
    "psi": "pounds per square inch",
    "mmHg": "mm hg",
    "atmosphere": "atmosphere",
    "horsepower": "horsepower",
    "newton*meter": "newton meter,newton metre",
    "knot": "knot",
    "international_unit": "international unit",
    "sound_level": "decibel",
    "pixel": "pixel",
    "lumen": "lumen",
    "bit": "bit",
    "byte": "byte",
    _DOLLARS: "dollar,buck",
    "USD": "us dollar,u.s. dollar",
    "CAD": "canadian dollar",
    "AUD": "australian dollar",
    "EUR": "euro",
    "GBP": "pounds sterling,british pound,quid",
    "JPY": "yen,japanese yen",
    "CNY": "yuan,renminbi",
    "INR": "rupee,indian rupee",
    "CHF": "franc,swiss franc",
    "MXN": "peso",
    "RUB": "ruble,rouble",
    "SEK|NOK|DKK": "krona,kronor,krone,kroner",
    "cent_USD|cent_EUR": "cent",
    "cent_GBP": "pence,penny",
}
_CODES = "USD EUR GBP JPY CNY INR CAD AUD NZD SGD HKD CHF SEK NOK DKK PLN CZK HUF MXN BRL ZAR KRW"
CURRENCIES = frozenset(f"{_CODES} RUB TRY ILS NGN AED SAR THB IDR KES".split())

DEFINITIONS = (
    *(f"{code} = [money_{code}]" for code in sorted(CURRENCIES)),
    *(f"cent_{code} = {code} / 100" for code in ("USD", "EUR", "GBP")),
    *(
        f"{name} = [{name}]"
        for name in ("business_day", "percentage_point", "international_unit", "sound_level")
    ),
    "milliequivalent = [equivalents]",
    "basis_point = percentage_point / 100",
    "decade_of_years = 10 * year",
)


def _tables() -> tuple[dict[str, str], dict[str, str]]:
    symbols = {code: code for code in CURRENCIES}
    names: dict[str, str] = {}
    for unit, symbol, prefixes, others in _METRIC:
        for short, prefix in [("", ""), *((short, _PREFIXES[short]) for short in prefixes)]:
            symbols[short + symbol] = prefix + unit
            names |= {prefix + name: prefix + unit for name in (unit, *others.split(",")) if name}
    for short, binary in zip("kMGTP", ("kibi", "mebi", "gibi", "tebi", "pebi"), strict=True):
        prefix = _PREFIXES[short]
        size = f"{prefix}byte|~{binary}byte"
        for letter in {short, short.upper()}:
            symbols |= {f"{letter}B": size, f"{letter}iB": f"{binary}byte"}
            symbols |= {f"{letter}b": f"{prefix}bit", f"{letter}bit": f"{prefix}bit"}
            symbols[f"{letter}Bps"] = f"{prefix}byte/second"
        for letter in {short, short.upper(), short.lower()}:
            symbols[f"{letter}bps"] = f"{prefix}bit/second"
        symbols[f"{short.lower()}b"] = f"{prefix}byte|{prefix}bit"
        names |= {f"{prefix}byte": size, f"{binary}byte": f"{binary}byte"}
        names[f"{prefix}bit"] = f"{prefix}bit"
    symbols |= {symbol: unit for unit, text in _SYMBOLS.items() for symbol in text.split()}
    names |= {name: unit for unit, text in _NAMES.items() for name in text.split(",")}
    return symbols, {f"{name}s": unit for name, unit in names.items()} | names


SYMBOLS, NAMES = _tables()
