// Uses /v1 through OpenAI's own client, and fails if anything is not as that client's users expect.
const assert = require("node:assert/strict");
const [module_, baseURL, apiKey, reply] = process.argv.slice(2);
const { OpenAI } = require(module_);

const client = new OpenAI({ baseURL, apiKey });
const ask = (content, more) => ({ model: "hermesd", messages: [{ role: "user", content }], ...more });

async function main() {
  assert.deepEqual((await client.models.list()).data.map((model) => model.id), ["hermesd"]);
  assert.equal((await client.models.retrieve("hermesd")).object, "model");

  const whole = await client.chat.completions.create(ask("hello", { temperature: 0 }));
  const streamed = await client.chat.completions.stream(ask("hello", { stream_options: { include_usage: true } })).finalChatCompletion();
  for (const { choices: [choice], usage } of [whole, streamed]) {
    assert.deepEqual([choice.message.role, choice.message.content, choice.finish_reason], ["assistant", reply, "stop"]);
    assert.ok(usage.prompt_tokens > 0 && usage.completion_tokens > 0);
    assert.equal(usage.total_tokens, usage.prompt_tokens + usage.completion_tokens);
  }

  await assert.rejects(new OpenAI({ baseURL, apiKey: "wrong" }).models.list(), { status: 401, code: "invalid_api_key" });
  await assert.rejects(client.chat.completions.create(ask("hello", { n: 2 })), OpenAI.BadRequestError);
  await assert.rejects(client.chat.completions.create(ask("break")), { status: 502, code: "turn_failed" });
  await assert.rejects(client.chat.completions.stream(ask("break")).finalChatCompletion(), { code: "turn_failed" });
}

main();
