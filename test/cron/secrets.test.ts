import * as Effect from "effect/Effect";
import { expect, it } from "vitest";
import { Cron } from "../../src/services/cron/cron.js";
import { bench } from "../sessions/support.js";
import { every, HOUR } from "./support.js";

const SECRET = "hush-of-the-config";
const SHOWN = "Fetch with __OPENCLAW_REDACTED__.";
const saying = (message: string) => ({ kind: "agentTurn", message });
const payload = saying(`Fetch with ${SECRET}.`);
const job = { name: `job ${SECRET}`, declarationKey: "k", schedule: every(HOUR), payload };

const setUp = async () => {
  const host = await bench(undefined, { config: { gateway: { remote: { token: SECRET } } } });
  const added = await host.ask("cron.add", job);
  return { ...host, added, id: added.id, stored: () => Effect.runPromise(host.service(Cron).get(added.id)) };
};

it("clients read a job, its runs and its events without its secrets, and its turn has them", async () => {
  const { ask, added, id, client, sent } = await setUp();
  await ask("cron.run", { id });
  const finished = await client.next(({ event, payload }) => event === "cron" && payload.action === "finished");
  const read = [await ask("cron.get", { id }), (await ask("cron.list")).jobs[0], added, finished.payload.job];
  expect(read.map(({ payload }) => payload.message)).toEqual(Array(4).fill(SHOWN));
  const { entries } = await ask("cron.runs", { id });
  expect(entries).toHaveLength(1);
  expect(JSON.stringify([read, entries, finished, client.frames])).not.toContain(SECRET);
  expect((await ask("cron.list", { query: "hush" })).jobs).toEqual([]);
  expect(sent(1)).toContain(SECRET);
});

it("a job that is written back keeps its secrets", async () => {
  const { ask, added, id, stored } = await setUp();
  const read = { name: added.name, payload: added.payload };
  const updated = await ask("cron.update", { id, patch: { ...read, description: "***new***" } });
  expect(updated).toMatchObject({ ...read, description: "***new***" });
  expect(await stored()).toMatchObject({ name: job.name, payload });
  expect(await ask("cron.add", { ...job, ...read, enabled: false })).toMatchObject({ id });
  expect(await stored()).toMatchObject({ name: job.name, payload, enabled: false });
});

it("a placeholder that stands for no stored text is refused", async () => {
  const { ask, id, stored } = await setUp();
  const answers = [
    await ask("cron.update", { id, patch: { payload: saying(`${SHOWN} Twice.`) } }),
    await ask("cron.add", { name: "copy", schedule: every(HOUR), payload: saying(SHOWN) }),
  ];
  for (const { message } of answers) expect(message).toContain("payload.message has __OPENCLAW_REDACTED__");
  expect(await stored()).toMatchObject({ payload });
  expect((await ask("cron.list")).total).toBe(1);
});
