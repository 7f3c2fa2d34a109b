"""Model-labelled cases on subjects far from biography: a sample, then facts by their verdict.

They hold the judge to meaning: a paraphrase shares few words with its sample, and a denial
shares nearly all.
"""

CASES = [
    (
        [
            "Penicillin is an antibiotic.",
            "It kills bacteria by weakening their cell walls.",
            "It does not work against viruses.",
            "About one patient in ten reports an allergy.",
        ],
        {
            "supported": [
                "Penicillin destroys bacteria.",
                "Penicillin is ineffective against viruses.",
                "Some people say that they are allergic.",
                "Penicillin damages the walls of bacterial cells.",
            ],
            "contradicted": [
                "Penicillin works against viruses.",
                "Penicillin is not an antibiotic.",
            ],
            "not_mentioned": ["The mould was first grown in a London hospital."],
        },
    ),
    (
        [
            "The Hoover Dam was finished in 1936.",
            "It is 221 metres tall and holds back the Colorado River.",
            "The dam is owned by the United States government.",
            "Its turbines supply electricity to three states.",
        ],
        {
            "supported": [
                "Construction of the Hoover Dam ended in 1936.",
                "The Hoover Dam is 221 m high.",
                "The dam belongs to the US government.",
                "The Hoover Dam generates power.",
                "The dam was completed in the 1930s.",
                "The dam is over 200 metres tall.",
                "Its turbines supply electricity to 3 states.",
            ],
            "contradicted": [
                "The Hoover Dam was finished in 1963.",
                "The Hoover Dam is 122 metres tall.",
                "The Hoover Dam holds back the Mississippi River.",
                "The dam was never finished.",
            ],
            "not_mentioned": ["Millions of tourists visit each summer."],
        },
    ),
    (
        [
            "When a central bank raises interest rates, borrowing becomes more expensive.",
            "Households then spend less.",
            "Inflation usually falls as a result.",
        ],
        {
            "supported": [
                "Higher rates make loans costlier.",
                "Families cut their spending.",
                "Inflation tends to go down.",
            ],
            "contradicted": [
                "When a central bank raises interest rates, borrowing becomes cheaper.",
                "Households then spend more.",
                "Inflation usually rises as a result.",
            ],
            "not_mentioned": ["Gold is mined in South Africa."],
        },
    ),
    (
        [
            "Python is a programming language created by Guido van Rossum.",
            "It was first released in 1991.",
            "Python lists can be changed, but tuples are immutable.",
            "The language is free to use.",
        ],
        {
            "supported": [
                "Guido van Rossum invented Python.",
                "Python came out in 1991.",
                "Lists are mutable in Python.",
                "Using Python costs nothing.",
                "Guido van Rossum created Python, which was first released in 1991.",
            ],
            "contradicted": [
                "Python was created by James Gosling.",
                "Python was first released in 2001.",
                "Python lists cannot be changed.",
                "The language is not free to use.",
            ],
            "not_mentioned": ["Many universities teach it to beginners."],
        },
    ),
    (
        [
            "Emperor penguins breed in Antarctica during the winter.",
            "The female lays a single egg.",
            "They cannot fly, but they dive to great depths for fish.",
        ],
        {
            "supported": [
                "Emperor penguins are flightless.",
                "Each mother produces one egg.",
                "Emperor penguins reproduce in the Antarctic.",
                "These birds catch fish deep underwater.",
            ],
            "contradicted": [
                "Emperor penguins can fly.",
                "The female lays five eggs.",
                "Emperor penguins breed in Antarctica during the summer.",
            ],
            "not_mentioned": ["Leopard seals are a danger to the chicks."],
        },
    ),
    (
        [
            "The tenant must pay the rent by the fifth day of each month.",
            "Pets are forbidden.",
            "The landlord pays for all repairs.",
            "The deposit is $1,500.",
        ],
        {
            "supported": [
                "Rent is due monthly.",
                "Animals are not allowed.",
                "The owner covers the cost of repairs.",
                "A deposit of $1500 is required.",
            ],
            "contradicted": [
                "Pets are allowed.",
                "The deposit is $5,100.",
                "The landlord pays for no repairs.",
            ],
            "not_mentioned": ["The flat has a view of the harbour."],
        },
    ),
    (
        [
            "The Louvre is a museum in Paris.",
            "It opened in 1793.",
            "The Eiffel Tower is made of wrought iron.",
            "It was completed in 1889.",
        ],
        {
            "supported": [
                "The Louvre opened in 1793.",
                "The Eiffel Tower was completed in 1889.",
                "The Eiffel Tower is an iron structure.",
                "Paris is home to the Louvre.",
            ],
            "contradicted": [
                "The Eiffel Tower was completed in 1793.",
                "The Louvre opened in 1889.",
                "The Louvre is a museum in Madrid.",
            ],
            "not_mentioned": ["Tickets can be bought online."],
        },
    ),
]

# A sample that says "It", a fact that it plainly contradicts, and one that it plainly supports.
PLAIN_CASES = [
    (
        [
            "The Golden Gate Bridge is in San Francisco.",
            "It opened in 1937.",
            "It is painted orange.",
        ],
        "The Golden Gate Bridge is painted bright green.",
        "The Golden Gate Bridge is orange.",
    ),
    (
        ["San Francisco's best-known landmark is the Golden Gate Bridge.", "Its colour is orange."],
        "The Golden Gate Bridge is painted bright green.",
        "The Golden Gate Bridge is orange.",
    ),
    (
        ["The Golden Gate Bridge spans a strait.", "It opened in 1937.", "Its colour is orange."],
        "The Golden Gate Bridge is bright green.",
        "The Golden Gate Bridge opened in 1937.",
    ),
    (
        ["Jørn Utzon designed the Sydney Opera House.", "It opened in 1973."],
        "The Sydney Opera House opened in 1959.",
        "The Sydney Opera House opened in 1973.",
    ),
    (
        ["Mary Shelley wrote Frankenstein.", "It was published in 1818."],
        "Frankenstein was published in 1897.",
        "Frankenstein was published in 1818.",
    ),
    (
        ["Alexander Fleming discovered penicillin.", "It comes from a mould."],
        "Penicillin comes from tree bark.",
        "Penicillin is obtained from a mould.",
    ),
    (
        ["Paris is home to the Louvre.", "It opened in 1793."],
        "The Louvre opened in 1850.",
        "The Louvre opened in 1793.",
    ),
    (
        ["The Taj Mahal is a mausoleum.", "It is made of white marble.", "It stands in Agra."],
        "The Taj Mahal is made of red brick.",
        "The Taj Mahal is built of marble.",
    ),
    (
        ["The Taj Mahal is a mausoleum.", "It is made of white marble.", "It stands in Agra."],
        "The Taj Mahal is located in Mumbai.",
        "The Taj Mahal is located in Agra.",
    ),
    (
        ["The Mona Lisa hangs in the Louvre.", "It was painted by Leonardo da Vinci."],
        "The Mona Lisa was painted by Rembrandt.",
        "Leonardo da Vinci painted the Mona Lisa.",
    ),
    (
        ["Mars is the fourth planet from the Sun.", "It has two moons.", "It looks red."],
        "Mars is blue.",
        "Mars has two moons.",
    ),
    (
        ["The Walkman was a portable cassette player.", "It was made by Sony."],
        "The Walkman was manufactured by Philips.",
        "Sony made the Walkman.",
    ),
    (
        ["Marie Curie was a physicist.", "She was born in Warsaw.", "She died in 1934."],
        "Marie Curie was born in Vienna.",
        "Marie Curie died in 1934.",
    ),
]
