import * as Context from "effect/Context";
import { expect, it } from "vitest";
import { Storage } from "../../src/services/ports/storage.js";
import { connect, gateway, TOKEN } from "../protocol/support.js";
import { echoTool } from "../support/host.js";
import { scriptedModel } from "../support/model.js";
import { calling, storageCalls } from "./support.js";

const STORE = ["get sessions", "commit"];
const MODEL = ["get auth-profiles", ...STORE];
const OPEN = ["claim session", ...STORE];
const PLAY = ["list injections", "list system-events", ...STORE, ...MODEL, ...STORE, ...MODEL];

it("makes 15 storage calls for a one-tool turn in a new session, and 17 if it is acknowledged first", async () => {
  const model = await scriptedModel((_request, index) => (index % 2 === 0 ? calling("echo") : "Done."));
  const http = { endpoints: { chatCompletions: { enabled: true } } };
  const host = await gateway({ config: { ...model.config, gateway: { http } }, tools: [echoTool("echo")] });
  const client = await connect(host);
  const calls = storageCalls(Context.get(host.services, Storage));
  const taken = () => calls().filter((call) => !/^list (cron|workers)/.test(call));

  const response = await fetch(`${host.url}/v1/chat/completions`, {
    method: "POST",
    headers: { authorization: `Bearer ${TOKEN}` },
    body: JSON.stringify({ model: "openclaw", messages: [{ role: "user", content: "Go." }] }),
  });
  expect(await response.text()).toContain("Done.");
  expect(taken()).toEqual([...OPEN, ...PLAY]);

  await client.call("chat.send", { sessionKey: "main", message: "Go.", idempotencyKey: "a" });
  await client.next(({ payload }) => payload?.runId === "a" && payload.state === "final");
  expect(taken()).toEqual(["commit", ...OPEN, "get turns/inbox", ...PLAY]);
});
