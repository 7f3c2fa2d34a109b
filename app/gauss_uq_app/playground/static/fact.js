// One fact: its score, how the samples voted, and what they said.

import { badge, html } from "./dom.js";

/** Words for each verdict: of several samples, and of one. */
export const VERDICTS = {
  supported: { many: "agree", one: "agrees" },
  contradicted: { many: "disagree", one: "disagrees" },
  not_mentioned: { many: "are silent", one: "is silent" },
  unjudged: { many: "gave no verdict", one: "gave no verdict" },
};

export function factCard(fact, trust) {
  const score = fact.uncertainty === null ? "No score: treat it as unsafe" : `Uncertainty ${fact.uncertainty.toFixed(2)}`;
  return html(
    "article",
    { class: "fact" },
    html("div", { class: "fact-top" }, badge(trust), html("h3", { dir: "auto" }, fact.text), html("span", { class: "hint" }, score)),
    votes(fact),
    html("ul", { class: "quotes" }, ...fact.evidence.map(quote)),
  );
}

function votes(fact) {
  const shown = Object.keys(VERDICTS).filter((verdict) => verdict !== "unjudged" || fact.unjudged);
  const counts = shown.map((verdict) => {
    const words = VERDICTS[verdict][fact[verdict] === 1 ? "one" : "many"];
    return html("li", { "data-verdict": verdict, "data-count": fact[verdict] }, `${fact[verdict]} ${words}`);
  });
  return html("ul", { class: "votes", "aria-label": "The samples' verdicts" }, ...counts);
}

function quote({ sample, verdict, quote: words }) {
  return html(
    "li",
    { "data-verdict": verdict },
    html("b", {}, `Sample ${sample + 1} ${VERDICTS[verdict].one}`),
    html("q", { dir: "auto" }, words),
  );
}
