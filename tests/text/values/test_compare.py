"""Each row is "claimed :: found", and each side holds exactly one value."""

import pytest

from gauss_uq.text.values import Relation, Value, closeness, compare_values, find_values

EQUAL = r"""
-20 °C :: −20 °C
minus 20 degrees Celsius :: -20°C
20 below zero :: -20
20 degrees below zero :: -20 °F
50 mcg :: 50 micrograms
50 µg :: 0.05 mg
50 mcg a day :: 50 micrograms daily
1.5 L :: 1,500 ml
100 °C :: 212 °F
0 °C :: 32 °F
12 degrees :: 12 C
24 months :: two years
a 2-year warranty :: 24 months
two and a half hours :: 150 minutes
an hour and a half :: 90 min
1 hour 30 minutes :: 1.5 hours
1h 30min :: 90 minutes
half an hour :: 30 minutes
a quarter of an hour :: 15 minutes
a fortnight :: 14 days
twice a day :: two times daily
once a day :: 1 tablet per day
3 tsp :: 1 tablespoon
1 1/2 cups :: 1½ cups
5 ft 10 in :: 5'10"
5 business days :: five working days
36 km/h :: 10 m/s
60 mph :: 60 miles per hour
1,000 kg/m³ :: 1,000 kg per cubic metre
9.8 m/s² :: 9.8 m/s^2
1.6 g of protein per kg :: 1.6 g/kg
80 sq ft :: 80 square feet
8 Mbps :: 1 MB/s
$10 per user per month :: $120 a year
$2,500 :: 2500 dollars
USD 2.5k :: $2,500.00
£5 :: five pounds
1.234,50 € :: EUR 1,234.50
-$5 :: $-5
50 cents :: $0.50
$5m :: 5 million dollars
850 million :: 850,000,000
1.2bn :: 1,200 million
half a million :: 500 000
3×10^8 :: 3e8
3 \times 10^{8} :: 3 × 10⁸
two hundred and five :: 205
a dozen :: twelve
the twenty-first :: 21st
25% :: 25 per cent
25\% :: a quarter of them
one in five :: 20%
two-thirds :: 2/3
\frac{1}{2} :: 0.5
50 basis points :: 0.5 percentage points
5–7 days :: five to seven days
between $3 and $6 :: $3-6
5 to 7 million :: 5,000,000–7,000,000
30 minutes to 1 hour :: 30-60 minutes
up to 25 MB :: no more than 25 megabytes
about 600 :: 600
2027-08-19 :: August 19, 2027
19th of August 2027 :: Aug. 19, 2027
03/04/2025 :: 3 April 2025
03/04/2025 :: March 4, 2025
the '80s :: the 1980s
the eighties :: the 1980s
the 19th century :: the nineteenth century
44 BC :: 44 B.C.E.
from 1921 until 1974 :: 1921–74
March 3–5, 2025 :: 3 March to 5 March 2025
Mon–Fri :: Monday through Friday
10:00 :: 10 am
17:30 :: 5.30 p.m.
noon :: 12 pm
half past three :: 3:30 pm
at 7 in the evening :: 19:00
160 mg/5 mL :: 32 mg per ml
6-foot-2 :: 6 ft 2 in
20p :: £0.20
9 am ET :: 6 am PT
9–5 pm :: 09:00 to 17:00
v2.0 :: 2.0
version 2 :: v2.0.0
7741 2290 5518 :: 774122905518
(555) 010-4477 :: 555-010-4477
AB-1234 :: ab1234
#48213 :: order 48213
-rf :: -fr
https://www.Example.com/a/ :: example.com/a
https://example.com/?b=2&a=1&utm_source=x :: http://example.com?a=1&b=2
Help@Example.com :: help@example.com
$\boxed{\frac{bh}{2}}$ :: b*h/2
\frac{bh}{2} :: (1/2)bh
bh/2 :: A = ½bh
πr² :: \pi r^2
A = pi * r**2 :: A = πr²
F = ma :: a = F/m
a² + b² = c² :: c = \sqrt{a^2 + b^2}
x = (-b ± √(b² - 4ac)) / 2a :: x = \frac{-b \pm \sqrt{b^2-4ac}}{2a}
(x + 1)^2 :: x² + 2x + 1
O(n log n) :: O(n \log n)
H₂O :: H2O
pH = \mathrm{p}K_a + \log\frac{[\mathrm{A^-}]}{[HA]} :: pH = pKa + log₁₀([A⁻]/[HA])
\det(A - \lambda I) = 0 :: det(A − λI) = 0
FV = PV \times (1 + r)^n :: FV = PV(1 + r)^n
KE = \frac{1}{2}mv^2 :: KE = 0.5 * m * v^2
4.18 J/(g·K) :: 4,180 J/kg·K
2h 30m :: 150 minutes
5m users :: five million users
"""

CONSISTENT = r"""
between $3 and $6 :: $4.20
5–10 days :: 6–8 days
6 days :: 5 to 7 days
up to 7 days :: 5–7 days
-19 °C :: -18 to -20 °C
about 600 :: 612
8,849 m :: roughly 8,800 metres
over 2 hours :: 2.5 hours
more than 4 g :: up to 4 g
21.5 kg :: 47.5 lb
350 °F :: 180 °C
1 cup :: 240 ml
30 days :: one month
5 business days :: a week
1 GB :: 1024 MB
31 :: 31 kg
50 mg a day :: 50 mg
every 12 hours :: twice a day
3.14 :: 3.14159
10 million :: 10.3 million
10.3 million :: 10 million
$14,600 :: $14,580
a third of them :: 33%
in 1974 :: 3 May 1974
May 1974 :: 1974-05-03
the 1970s :: in 1974
Friday :: 3 May 1974
in 1974 :: from 1921 until 1974
Tuesday :: Monday to Friday
January :: November to February
2 pm :: 9 am to 5 pm
Python 3.10 :: 3.10.4
+44 20 7946 0958 :: 020 7946 0958
nginx.conf :: /etc/nginx/nginx.conf
-f :: --force
example.com :: https://example.com/help
A = lw :: A = bh
\sqrt{2} :: 1.414
CH3COOH :: C2H4O2
K_{max} = hf - \phi :: KE = hf − φ
Q = mc\Delta T :: q = mcΔT
the 20th :: 20 May
12/25 :: December 25
20 °C :: 70 °F
"""

DIFFERENT = r"""
20 °C :: -20 °C
20 °C :: 20 °F
100 °F :: 40 °C
50 mg :: 50 mcg
50 mg a day :: 50 mcg
50 mg a day :: 50 mg a week
5 mg/kg :: 5 mg
5 ml :: 5 mg
1 mg :: 600 mcg
3 mg :: 2.5 mg
1 tsp :: 1 tbsp
25 Mb :: 25 MB
5 kW :: 5 kWh
2 years :: 18 months
30 days :: 28 days
5 days :: 5 business days
twice a day :: three times a day
every 8 hours :: twice a day
€20 :: $20
20 CAD :: US$20
$14,600 :: $14,500
$10 a month :: $10 a year
850 million :: 10 million
3 million :: 3 billion
2% :: 2 percentage points
a third of them :: 25%
port 8000 :: port 8080
port 1433 :: port 5432
400 :: 404
nine members :: four members
the third :: the fourth
about 78% :: about 71%
up to 25 GB :: up to 25 MB
up to 25 GB :: 25 MB
at least 8 :: at least 12
at least 8 :: at most 8
over 18 :: over 21
5–7 days :: 3–5 days
2–40 mg :: 2–4 mg
8 days :: 5–7 days
1974 :: 1975
in 2000 :: in 2004
44 BC :: AD 44
in 1974 :: 3 May 1975
May 3 :: May 4, 1974
Monday :: 3 May 1974
the 1960s :: in 1974
1921–1974 :: 1925–1974
Saturday :: Monday to Friday
10 am :: 10 pm
9 am ET :: 9 am PT
Python 3.10 :: Python 3.1
version 3.10 :: 3.1
1.2.3 :: 1.2.4
7741 2290 5518 :: 7741 2290 5581
AB-1234 :: AB-1243
192.168.0.1 :: 192.168.1.1
max_size :: max_length
/etc/hosts :: /etc/hostname
--append :: --amend
-d :: -D
https://example.org/reset-now :: https://example.com/account/security
https://example.com/Help :: https://example.com/help
help@example.com :: support@example.com
E = mc² :: E = mc³
d = m/V :: d = V/m
2πr :: πr²
O(n²) :: O(n log n)
H2O :: H₂O₂
F = mv :: F = ma
pH = pKa - log([A-]/[HA]) :: pH = pKa + log([A-]/[HA])
within 30 days :: 28 days
350 °F :: 190 °C
use Kotlin 1.10 :: use Kotlin 1.1
501(c)(6) :: 501(c)(3)
"""

UNRELATED = r"""
3 May 1974 :: 31 kg
in 1974 :: 30 arches
31 kg :: 31 km
31 arches :: 31 kg
$5 :: 5%
10 am :: 10 hours
May 3 :: in 1974
at least 5 :: up to 10
--amend :: max_size
E = mc² :: a + b = 2
"""


def only_value(text: str) -> Value:
    (value,) = find_values(text)
    return value


def pair(row: str) -> tuple[Value, Value]:
    claimed, found = row.split(" :: ")
    return only_value(claimed), only_value(found)


def rows(table: str) -> list[str]:
    return table.strip().splitlines()


@pytest.mark.parametrize("row", rows(EQUAL))
def test_equal_in_both_directions(row):
    a, b = pair(row)
    assert (compare_values(a, b), compare_values(b, a)) == (Relation.EQUAL, Relation.EQUAL)


@pytest.mark.parametrize("row", rows(CONSISTENT))
def test_consistent(row):
    assert compare_values(*pair(row)) is Relation.CONSISTENT


@pytest.mark.parametrize("row", rows(DIFFERENT))
def test_different(row):
    assert compare_values(*pair(row)) is Relation.DIFFERENT
    assert 0 < closeness(*pair(row)) <= 1


@pytest.mark.parametrize("row", rows(UNRELATED))
def test_unrelated(row):
    assert compare_values(*pair(row)) is Relation.UNRELATED
    assert closeness(*pair(row)) == 0


@pytest.mark.parametrize(
    "row",
    [
        "50 mg :: 50 mcg",
        "20 °C :: -20 °C",
        "€20 :: $20",
        "31 kg :: 19 kg",
        "port 933 :: the port is 993",
        "the 4th floor :: the sixth floor",
        "30 arches :: seven arches",
        "7741 2290 5518 :: 7741 2290 5581",
        "3 May 1974 :: 4 May 1974",
    ],
)
def test_rivals_for_one_slot_are_close(row):
    assert closeness(*pair(row)) >= 0.8


@pytest.mark.parametrize(
    "row", ["30 :: 7", "30 arches :: 7 towers", "31 :: 19 kg", "max_size :: user_id", "€18 :: $20"]
)
def test_values_that_share_only_a_kind_are_not_close(row):
    assert closeness(*pair(row)) <= 0.3
