// Wire the page together, and run one job at a time.

import { get, post, Problem, resultOf } from "./api.js";
import { copyAsCurl } from "./curl.js";
import { byId } from "./dom.js";
import { complain, fillForm, readForm, setUpForm } from "./form.js";
import { showResult } from "./result.js";
import { showFailure, showPanel, showProgress, showWork } from "./status.js";

let running = new AbortController();

async function score(setup) {
  const request = readForm();
  if (!request) return;
  if (setup.needs_key && !byId("key").value.trim()) {
    complain(byId("key"), "This service needs an API key.");
    return;
  }
  running.abort();
  running = new AbortController();
  const { signal } = running;
  showWork("Sending");
  showPanel("working");
  byId("stage").focus();
  try {
    // Not aborted: the job's id is needed to cancel it.
    const job = await post("score", { ...request, include: ["couplings"] });
    const result = await followOrCancel(job, signal);
    const reading = await get(`playground/readings/${job.id}`, signal);
    showResult({ jobId: job.id, result, reading, setup, signal });
  } catch (error) {
    if (signal.aborted) return;
    showFailure(error);
    if (error.code === "unauthorized") complain(byId("key"), "The service didn't accept this key.");
  }
}

async function followOrCancel(job, signal) {
  try {
    return await resultOf(job, signal, showProgress);
  } finally {
    // If this fails too, the job only runs to its end unseen.
    if (signal.aborted) post(`jobs/${job.id}/cancel`).catch(() => {});
  }
}

async function start() {
  byId("form").onsubmit = (event) => event.preventDefault();
  const [setup, example] = await Promise.all([get("playground/setup"), get("playground/static/example.json")]);
  setUpForm(setup);
  byId("form").addEventListener("submit", () => score(setup));
  for (const button of document.querySelectorAll("[data-example]")) {
    button.onclick = () => {
      fillForm(example);
      score(setup);
    };
  }
  byId("copy-curl").onclick = () => {
    const request = readForm();
    if (request) copyAsCurl(request, setup.needs_key);
  };
  byId("cancel").onclick = () => {
    running.abort();
    showFailure(new Problem({ title: "Canceled", detail: "Score again to restart." }));
  };
  byId("clear").onclick = () => {
    running.abort();
    fillForm({});
    showPanel("welcome");
  };
  for (const button of document.querySelectorAll("button:disabled")) button.disabled = false;
}

start().catch(showFailure);
