// A finished job: its headline, its warnings, and the views under them.

import { showAnswer } from "./answer.js";
import { byId, html, message } from "./dom.js";
import { showFilter } from "./filter.js";
import { showGraph } from "./graph.js";
import { showPanel } from "./status.js";

export function showResult({ jobId, result, reading, setup, signal }) {
  const isScored = result.status === "scored";
  byId("banner").dataset.trust = reading.trust;
  byId("headline").textContent = reading.headline;
  byId("summary").textContent = reading.summary;
  byId("warnings").replaceChildren(
    ...reading.cautions.map((words) => html("li", { class: "notice" }, html("b", {}, "Warning: "), ...message(words))),
  );
  byId("caveat").textContent = `Uncertainty runs from 0 to 1. ${setup.caveat}`;
  for (const id of ["views", "legend", "filter", "caveat"]) byId(id).hidden = !isScored;

  const showView = () => {
    byId("text-view").hidden = !byId("show-text").checked;
    byId("graph-view").hidden = byId("show-text").checked;
  };
  byId("show-text").checked = true;
  byId("views").onchange = showView;
  showView();

  showAnswer(result, reading, setup.meanings);
  if (isScored) {
    showGraph(result, reading);
    showFilter({ jobId, result, reading, distrustFrom: setup.distrust_from, signal });
  }
  showPanel("result");
  // On a phone the result is under the form.
  if (byId("result").getBoundingClientRect().top > innerHeight / 2) byId("result").scrollIntoView();
  byId("headline").focus();
}
