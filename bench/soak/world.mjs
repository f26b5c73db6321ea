// All that the gateways reach out to: the model, the cloud and the chat service. It records what each process asks.
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { streamOf } from "../hosts/model.mjs";
import { answer, attemptAt, readNotes, readSaying } from "./marks.mjs";

/** Long enough for a fault to fall between a call's effect and its answer. */
const CLOUD_MS = 100;

export const startWorld = async ({ record }) => {
  const machines = new Set();
  const messages = [];
  let serial = 0;

  /** It calls the tool, and then answers. */
  const complete = async ({ messages: prompt }, life) => {
    const last = prompt.findLastIndex(({ role }) => role === "user");
    // A message that got no answer may be sent as one with the next.
    const text = JSON.stringify(prompt[last].content);
    const { id, session, thinkMs } = readSaying(text.slice(text.lastIndexOf("[say ")));
    const called = prompt.slice(last).find(({ role }) => role === "tool")?.tool_call_id;
    const attempt = called ?? attemptAt(id, ++serial);
    record("model", { life, id, session, attempt });
    if (called) return streamOf({ content: answer(attempt, readNotes(text)) }, attempt);
    await sleep(thinkMs);
    const call = { name: "repeat", arguments: JSON.stringify({ text: id }) };
    return streamOf({ tool_calls: [{ index: 0, id: attempt, type: "function", function: call }] }, attempt);
  };

  const routes = {
    completions: complete,
    report: ({ type, ...fields }, life) => record(type, { life, ...fields }),
    messages: () => messages.splice(0),
    provision: ({ operationId: leaseId }, life) => {
      machines.add(leaseId);
      record("provision", { life, leaseId });
      return sleep(CLOUD_MS, { leaseId, node: { deviceId: leaseId } });
    },
    inspect: ({ leaseId }) => ({ status: machines.has(leaseId) ? "active" : "destroyed" }),
    destroy: ({ leaseId }, life) => {
      machines.delete(leaseId);
      record("destroy", { life, leaseId });
      return sleep(CLOUD_MS, {});
    },
  };

  // A paused gateway must find its connections as it left them, so none has a time limit.
  const server = createServer({ keepAliveTimeout: 0, requestTimeout: 0 }, async (request, response) => {
    const [, life, ...path] = request.url.split("/");
    const body = await json(request).catch(() => undefined);
    if (!body) return response.destroy();
    const given = await routes[path.at(-1)](body, life);
    if (typeof given === "string") response.setHeader("content-type", "text/event-stream").end(given);
    else response.end(JSON.stringify(given));
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return { url: `http://127.0.0.1:${server.address().port}`, write: (message) => messages.push(message) };
};
