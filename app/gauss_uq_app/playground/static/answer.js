// The answer with each sentence shaded, and the choice of one.

import { badge, byId, html } from "./dom.js";
import { factCard } from "./fact.js";

const HAS_WORDS = /[\p{L}\p{N}]/u;

export function showAnswer(result, reading, meanings) {
  const { passages, unplaced, fact_trust: factTrust } = reading;
  const sentences = new Map();
  // A fact with no score is the most uncertain of all.
  const risk = (index) => result.facts[index].uncertainty ?? Infinity;
  const worstFirst = (indices) => [...indices].sort((a, b) => risk(b) - risk(a) || a - b);

  const select = (chosen) => {
    for (const [passage, sentence] of sentences) sentence.setAttribute("aria-pressed", passage === chosen);
    const cards = worstFirst(chosen.facts).map((index) => factCard(result.facts[index], factTrust[index]));
    byId("facts").replaceChildren(...cards);
  };

  const draw = (passage) => {
    if (passage.trust === null) return html("span", { class: "unchecked" }, passage.text);
    const sentence = html(
      "span",
      { class: "sentence", role: "button", tabindex: 0, "data-trust": passage.trust, "aria-controls": "facts" },
      html("span", {}, passage.text),
    );
    sentence.onclick = () => {
      select(passage);
      byId("facts").classList.add("pinned");
      sentence.scrollIntoView({ block: "nearest" });
    };
    sentence.onkeydown = (event) => {
      if (event.key !== "Enter" && event.key !== " ") return;
      event.preventDefault();
      sentence.click();
    };
    sentences.set(passage, sentence);
    return sentence;
  };

  byId("answer").replaceChildren(...passages.map(draw));
  byId("unplaced").hidden = !unplaced.length;
  byId("unplaced-facts").replaceChildren(...unplaced.map((passage) => html("li", {}, draw(passage))));
  byId("legend").replaceChildren(...legend(reading, meanings));
  byId("facts").replaceChildren();
  byId("facts").classList.remove("pinned");
  const [worst] = worstFirst(result.facts.keys());
  const opening = [...sentences.keys()].find((passage) => passage.facts.includes(worst));
  if (opening) select(opening);
}

function legend({ passages, fact_trust: factTrust }, meanings) {
  const entries = Object.entries(meanings)
    .filter(([trust]) => trust !== "unjudged" || factTrust.includes(trust))
    .map(([trust, meaning]) => html("li", {}, badge(trust), ` ${meaning}`));
  if (passages.some(({ trust, text }) => trust === null && HAS_WORDS.test(text))) {
    entries.push(html("li", {}, "Unshaded text wasn't checked."));
  }
  return [...entries, html("li", { class: "prompt" }, "Select a sentence to see why.")];
}
