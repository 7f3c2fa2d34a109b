// Uses the proxy through OpenAI's Node client, and prints what it saw as JSON.
const [modules, baseURL, apiKey, policy] = process.argv.slice(2);
const { OpenAI } = require(require.resolve("openai", { paths: [modules] }));

const client = new OpenAI({ baseURL, apiKey, maxRetries: 0 });
const body = (content, action) => ({
  model: "scripted-model",
  messages: [{ role: "user", content }],
  gauss_uq: { action, documents: [policy] },
});
const dropped = (reply) => reply.gauss_uq.choices[0].result.filter.dropped;
const summary = (reply) => ({ text: reply.choices[0].message.content, dropped: dropped(reply) });
const failure = (promise) => promise.then(() => null, (error) => error.message);

async function streamed(request) {
  let text = "";
  let last;
  for await (last of await client.chat.completions.create({ ...request, stream: true })) {
    text += last.choices[0]?.delta.content ?? "";
  }
  return { text, dropped: dropped(last) };
}

async function main() {
  const seen = {};
  for (const action of ["annotate", "remove"]) {
    const request = body("Can I return shoes?", action);
    seen[action] = {
      whole: summary(await client.chat.completions.create(request)),
      streamed: await streamed(request),
      helper: summary(await client.chat.completions.stream(request).finalChatCompletion()),
    };
  }
  seen.models = (await client.models.list()).data.map((model) => model.id);
  seen.upstreamError = await failure(streamed(body("Fail.", "remove")));
  seen.brokenStream = await failure(streamed(body("Break.", "remove")));
  seen.wrongKey = await failure(new OpenAI({ baseURL, apiKey: "wrong" }).models.list());
  console.log(JSON.stringify(seen));
}

main();
