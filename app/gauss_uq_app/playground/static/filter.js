// The slider, and the text that `/filter` gives for it.

import { post, resultOf } from "./api.js";
import { byId, html, message } from "./dom.js";

const DEBOUNCE_MS = 150;

/** `signal` ends the preview, when the page moves on to another job. */
export function showFilter({ jobId, result, reading, distrustFrom, signal }) {
  const slider = byId("limit");
  let latest = new AbortController();
  signal.addEventListener("abort", () => latest.abort());

  const move = () => {
    latest.abort();
    latest = new AbortController();
    byId("limit-value").textContent = slider.valueAsNumber.toFixed(2);
    byId("preview").setAttribute("aria-busy", "true");
    setTimeout(preview, DEBOUNCE_MS, jobId, slider.valueAsNumber, latest.signal);
  };

  byId("ticks").replaceChildren(...result.facts.flatMap((fact, index) => tick(fact, reading.fact_trust[index])));
  byId("filtered").textContent = byId("filter-note").textContent = "";
  // The loosest setting that drops every distrusted fact.
  slider.value = (distrustFrom - Number(slider.step)).toFixed(2);
  slider.oninput = move;
  move();
}

async function preview(jobId, limit, signal) {
  let text = "";
  let note;
  try {
    const job = await post("filter?wait=10", { job_id: jobId, max_uncertainty: limit }, signal);
    const { filter, facts, warnings } = await resultOf(job, signal);
    const own = warnings.find(({ code }) => code === "unplaced_facts")?.message ?? "";
    text = filter.text;
    note = text ? `Facts kept: ${filter.kept.length} of ${facts.length}. ${own}` : "Empty, since no fact is kept.";
  } catch (error) {
    note = `No preview. ${error.title ?? "Something went wrong"}. ${error.message}`;
  }
  if (signal.aborted) return;
  byId("filtered").textContent = text;
  byId("filter-note").replaceChildren(...message(note));
  byId("preview").setAttribute("aria-busy", "false");
}

function tick({ uncertainty, text }, trust) {
  if (uncertainty === null) return [];
  const mark = html("span", { "data-trust": trust, title: text });
  mark.style.left = `${100 * uncertainty}%`;
  return [mark];
}
