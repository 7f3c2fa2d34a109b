// The answer's fact graph beside one sample's, joined by their coupling.
//
// Each side's rows are equally tall, so a node's place is a share of the height, and the drawings
// stretch with the page without any measuring.

import { byId, html, svg } from "./dom.js";
import { VERDICTS } from "./fact.js";

const NEIGHBOURS = 2;
const LEAST_SIMILARITY = 0.2;
const LEAST_SHARE = 0.1;

export function showGraph(result, reading) {
  const { couplings } = result.details;
  const choice = byId("graph-sample");
  choice.replaceChildren(...couplings.map(({ sample }) => html("option", {}, `Sample ${sample + 1}`)));
  choice.onchange = () => draw(result, reading.fact_trust, couplings[choice.selectedIndex]);
  choice.onchange();
}

function draw(result, factTrust, coupling) {
  const verdicts = coupling.verdicts.map((verdict) => verdict ?? "unjudged");
  const matches = coupling.plan.map(matchesOf);
  const [rows, columns] = [result.facts.length, coupling.facts.length];

  const links = matches.map((found, i) => {
    const paths = found.map(({ j, share }) => {
      const [from, to] = [middle(i, rows), middle(j, columns)];
      return svg("path", { d: `M0 ${from}C50 ${from} 50 ${to} 100 ${to}`, "stroke-width": 0.5 + 4 * share, opacity: share / found[0].share });
    });
    return svg("g", { "data-verdict": verdicts[i] }, ...paths);
  });
  const ours = result.facts.map(({ text }, i) => node("button", { type: "button", "data-trust": factTrust[i] }, text));
  const theirs = coupling.facts.map((text) => node("div", {}, text || "This sample states no fact."));

  const select = (chosen) => {
    ours.forEach((button, i) => button.setAttribute("aria-pressed", i === chosen));
    links.forEach((link, i) => link.classList.toggle("chosen", i === chosen));
    const partner = matches[chosen][0]?.j;
    theirs.forEach((box, j) => box.classList.toggle("matched", j === partner));
    const closest = coupling.facts[partner];
    byId("graph-match").replaceChildren(
      html("q", { dir: "auto" }, result.facts[chosen].text),
      html("b", { "data-verdict": verdicts[chosen] }, ` Sample ${coupling.sample + 1} ${VERDICTS[verdicts[chosen]].one}. `),
      ...(closest ? ["Its strongest pairing: ", html("q", { dir: "auto" }, closest)] : []),
    );
  };
  ours.forEach((button, i) => (button.onclick = () => select(i)));

  byId("graph").replaceChildren(
    drawing("arcs", arcs(result.details.structure, 100, -30)),
    html("ol", { "aria-label": "The answer's facts" }, ...ours.map((one) => html("li", {}, one))),
    drawing("links", links),
    html("ol", { "aria-label": "The sample's facts" }, ...theirs.map((one) => html("li", {}, one))),
    drawing("arcs", arcs(coupling.structure, 0, 130)),
  );
  byId("graph-legend").replaceChildren(...Object.keys(VERDICTS).filter((one) => verdicts.includes(one)).map(legendEntry));
  select(Math.max(0, verdicts.findIndex((verdict) => verdict !== "supported")));
}

/** Where one fact's mass goes, most first: always the largest share, then any that matter. */
function matchesOf(masses) {
  const total = masses.reduce((sum, mass) => sum + mass, 0);
  return masses
    .map((mass, j) => ({ j, share: mass / total }))
    .sort((a, b) => b.share - a.share)
    .filter(({ share }, rank) => share > (rank ? LEAST_SHARE : 0));
}

/** An arc from each node to its nearest. The page asks for the default, cosine distances. */
function arcs(distances, edge, bulge) {
  const count = distances.length;
  const drawn = new Map();
  distances.forEach((row, i) => {
    const near = [...row.keys()].filter((k) => k !== i && 1 - row[k] >= LEAST_SIMILARITY);
    for (const k of near.sort((a, b) => row[a] - row[b]).slice(0, NEIGHBOURS)) {
      const [from, to] = [middle(Math.min(i, k), count), middle(Math.max(i, k), count)];
      const x = edge + (bulge - edge) * Math.sqrt((to - from) / 100);
      const d = `M${edge} ${from}C${x} ${from} ${x} ${to} ${edge} ${to}`;
      drawn.set(d, svg("path", { d, "stroke-width": 2.5 * (1 - row[k]) }));
    }
  });
  return [...drawn.values()];
}

const middle = (index, count) => (100 * (index + 0.5)) / count;

const node = (tag, attributes, text) =>
  html(tag, { class: "node", title: text, ...attributes }, html("span", { dir: "auto" }, text));

const drawing = (kind, shapes) =>
  svg("svg", { class: kind, viewBox: "0 0 100 100", preserveAspectRatio: "none", "aria-hidden": true }, ...shapes);

function legendEntry(verdict) {
  const line = svg("g", { "data-verdict": verdict }, svg("path", { d: "M0 50H100", "stroke-width": 3 }));
  return html("li", {}, drawing("links", [line]), `the sample ${VERDICTS[verdict].one}`);
}
