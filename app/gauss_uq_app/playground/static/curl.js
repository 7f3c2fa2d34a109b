// "Copy as curl".

import { byId } from "./dom.js";

export async function copyAsCurl(request, needsKey) {
  const command = curlCommand(request, needsKey);
  let status = "Copied. Paste it into a terminal.";
  try {
    await navigator.clipboard.writeText(command);
  } catch {
    // Browsers offer no clipboard to a page served over plain HTTP from another machine.
    status = "Copy this command, and paste it into a terminal.";
  }
  byId("curl-status").textContent = status;
  byId("curl-key").hidden = !needsKey;
  byId("curl-command").value = command;
  byId("curl-close").onclick = () => byId("curl").close();
  byId("curl").showModal();
  byId("curl-command").select();
  byId("curl-command").scrollTop = 0;
}

function curlCommand(request, needsKey) {
  const url = new URL("score?wait=60", location.href);
  url.username = url.password = "";
  // JSON leaves these as they are, and a terminal would act on them.
  const body = JSON.stringify(request, null, 2).replace(
    /[\x7f-\x9f]/g,
    (control) => `\\u00${control.charCodeAt(0).toString(16)}`,
  );
  const lines = [
    `curl -sS '${url.href.replaceAll("'", "%27")}'`,
    ...(needsKey ? ['-H "Authorization: Bearer $GAUSS_UQ_API_KEY"'] : []),
    "-H 'Content-Type: application/json'",
    // A quoted here-document expands nothing, has no size limit, and no line of JSON can end it.
    `--data-binary @- <<'JSON'\n${body}\nJSON\n`,
  ];
  return lines.join(" \\\n  ");
}
