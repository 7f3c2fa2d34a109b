"""Texts on which int8 is compared with fp32: easy and doubtful cases, short and long."""

from gauss_uq.retrieval.passages import Pair

_CLAIMS = {
    "Ines Varga (4 May 1931 – 9 June 2008) was a Hungarian chemist who taught in Vienna for "
    "thirty years and wrote two textbooks on dyes.": (
        "Ines Varga was born in 1931.",
        "She died in March 2011, aged 80.",
        "Varga wrote books about chemistry.",
        "She was awarded the national science medal for her research.",
    ),
    "The reservoir, finished in 1974, holds 2.3 billion litres and supplies four towns.": (
        "The reservoir supplies water to several towns.",
        "It was finished in 1947.",
        "The dam is made of concrete.",
        "No town gets its water from the reservoir.",
    ),
    "Most adults who take the drug have no side effects, though some report headaches.": (
        "The drug can cause headaches.",
        "Every patient suffers side effects.",
        "The usual dose is 20 mg a day, taken with food.",
        "Children should not take it.",
    ),
    "The court ruled 5 to 2 that the contract was void, and ordered the firm to repay its "
    "customers within ninety days.": (
        "The ruling was unanimous.",
        "The firm had to give the money back.",
        "The firm appealed and lost again the following year.",
        "The contract was upheld.",
    ),
    "He joined Northfield United as a goalkeeper in 1988 and made 212 appearances.": (
        "He played as a striker.",
        "He played over 200 games for the club.",
        "He later managed the youth team, and retired in 2003.",
        "He signed for Northfield United in 1988.",
    ),
    "A hash table finds a key in constant time on average, but it keeps no order.": (
        "Lookups in a hash table are usually fast.",
        "Hash tables keep their keys sorted.",
        "A balanced tree needs logarithmic time.",
        "Collisions are resolved by chaining.",
    ),
    "Revenue fell by 12% in the third quarter, after floods closed the main factory.": (
        "Revenue grew in the third quarter.",
        "Bad weather hurt the company.",
        "The factory reopened in November.",
        "Floods shut a factory.",
    ),
    "The novel, set in a fishing village in Chile, follows three sisters through the war.": (
        "The story takes place in South America.",
        "The novel is about two brothers in Norway.",
        "It was made into a film that won several prizes.",
        "The main characters are women.",
    ),
    "These owls nest in hollow trees, hunt at night and feed mostly on voles.": (
        "The owls are nocturnal.",
        "They eat only seeds.",
        "A female lays four to six eggs.",
        "They build their nests on the ground.",
    ),
    "Paris.": ("Paris.", "Lyon.", "The city is Paris."),
}

TRIAL_PAIRS = [Pair(premise, claim) for premise, claims in _CLAIMS.items() for claim in claims]
TRIAL_PAIRS.append(Pair(" ".join(list(_CLAIMS)[:5]), "The reservoir supplies four towns."))
TRIAL_TEXTS = list(dict.fromkeys(text for pair in TRIAL_PAIRS for text in pair))

# The export measures its scales on these, so that the trial's texts are new to it.
SCALING_PAIRS = [
    Pair(
        "The bridge opened in 1932 and carries trains, cars and bicycles over the river.",
        "The bridge was opened by the King in 1932.",
    ),
    Pair(
        "Marta Silva (born 4 May 1961) is a doctor who lives in Lisbon.",
        "She has never been to Portugal.",
    ),
    Pair(
        "Water boils at 100 degrees at sea level, but lower on a mountain.",
        "Pressure changes the boiling point.",
    ),
    Pair(
        "The team won the final 3-1 after extra time.",
        "The coach resigned in March because of poor health.",
    ),
]
