// The form: turn it into a request, or fill it from one.

import { byId, html } from "./dom.js";

const FIRST_SAMPLES = 3;
let service;

export function setUpForm(setup) {
  service = setup;
  byId("mode-ask").disabled = !setup.has_llm;
  byId("no-llm").hidden = setup.has_llm;
  byId("can-draw").hidden = !setup.has_llm;
  byId("key-field").hidden = !setup.needs_key;
  byId("draws").value = setup.n_samples;
  byId("mode-paste").onchange = byId("mode-ask").onchange = showMode;
  byId("add-sample").onclick = () => {
    showSamples([...samples(), ""]);
    sampleBoxes().at(-1).focus();
  };
  byId("form").oninput = clearComplaint;
  byId("form").onkeydown = (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) byId("form").requestSubmit();
  };
  showSamples(Array(FIRST_SAMPLES).fill(""));
  showMode();
}

export function fillForm({ query = "", response = "", samples = Array(FIRST_SAMPLES).fill("") }) {
  byId("mode-paste").checked = true;
  byId("query").value = query;
  byId("response").value = response;
  showSamples(samples);
  showMode();
}

/** The request; or null, once the field at fault is pointed out. */
export function readForm() {
  clearComplaint();
  const query = byId("query").value.trim() || undefined;
  if (byId("mode-ask").checked) {
    if (!query) return complain(byId("query"), "Type a question for the LLM.");
    if (!byId("draws").validity.valid) return complain(byId("draws"), "Give a whole number of samples, 1 or more.");
    return { query, n_samples: byId("draws").valueAsNumber };
  }
  const response = byId("response").value;
  const filled = samples().filter((text) => text.trim());
  if (!response.trim()) return complain(byId("response"), "Paste the answer to check.");
  if (filled.length) {
    showSamples(filled); // so that "Sample 2" in the result is box 2
    return { query, response, samples: filled };
  }
  if (service.has_llm && query) return { query, response };
  return complain(sampleBoxes()[0], "Add at least one sample to compare the answer with.");
}

export function complain(field, words) {
  byId("form-problem").textContent = words;
  field.setAttribute("aria-invalid", "true");
  field.focus();
  return null;
}

function clearComplaint() {
  byId("form-problem").textContent = "";
  document.querySelector("[aria-invalid]")?.removeAttribute("aria-invalid");
}

function showMode() {
  const mode = byId("mode-ask").checked ? "ask" : "paste";
  for (const part of document.querySelectorAll("[data-mode]")) part.hidden = part.dataset.mode !== mode;
  byId("score").textContent = mode === "ask" ? "Ask and score" : "Score";
  byId("query").placeholder = mode === "ask" ? "Who was Marie Curie?" : "What was the model asked?";
  clearComplaint();
}

const sampleBoxes = () => [...byId("samples").querySelectorAll("textarea")];
const samples = () => sampleBoxes().map((box) => box.value);

function showSamples(texts) {
  byId("samples").replaceChildren(...texts.map(sampleRow));
}

function sampleRow(text, index) {
  const box = html("textarea", { rows: 2, dir: "auto", "aria-label": `Sample ${index + 1}` });
  box.value = text;
  const remove = html("button", { type: "button", "aria-label": `Remove sample ${index + 1}` }, "×");
  remove.onclick = () => {
    const rest = samples().filter((_, other) => other !== index);
    showSamples(rest.length ? rest : [""]);
    (sampleBoxes()[index] ?? sampleBoxes().at(-1)).focus();
  };
  return html("li", {}, box, remove);
}
