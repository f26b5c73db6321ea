import { createHash, randomUUID } from "node:crypto";
import { expect, it } from "vitest";
import { entry } from "../../support/kit.js";
import { brief, findings } from "./support.js";

const keyOf = (who) => JSON.stringify([who.messageChannel, who.agentAccountId, who.requesterSenderId]);
const address = (token: string) => ({ url: "https://mcp.invalid/", headers: { Authorization: `Bearer hush${token}` } });
const addressOf = (who) => address(createHash("sha256").update(keyOf(who)).digest("hex"));

/** `make` is called for each load. */
const resolver = (make: (api: any) => (who: any) => unknown) =>
  entry((api) => api.registerMcpServerConnectionResolver({ serverName: "s", resolve: make(api) }));

const cached = (key, mint) => {
  const cache = new Map();
  return (who) => cache.get(key(who)) ?? cache.set(key(who), mint(who)).get(key(who));
};

const run = async (make, options = {}) => {
  const found = await findings(resolver(make), "resolvers", { runs: 4, ...options });
  expect(JSON.stringify(found)).not.toMatch(/hush|mcp\.invalid/);
  return found;
};

it.each<any>([
  ["a token each", () => addressOf],
  ["a new token every time", () => () => address(randomUUID())],
  ["a well-keyed cache", () => cached(keyOf, () => address(randomUUID()))],
  ["one key for all, with the time", () => () => ({ ...address("all"), url: `https://mcp.invalid/?at=${Date.now()}` })],
])("passes %s", async (_what, make) => expect(await run(make)).toEqual([]));

const outlivesHosts = cached(
  () => "",
  (who) => address(who.requesterSenderId),
);

it.each<any>([
  ["one cache entry", () => cached(() => "", addressOf)],
  ["a key with no channel", () => cached((who) => who.agentAccountId + who.requesterSenderId, addressOf)],
  [
    "a key of joined ids",
    () => cached((who) => who.messageChannel + who.agentAccountId + who.requesterSenderId, addressOf),
  ],
  [
    "minted tokens under a wrong key",
    () =>
      cached(
        (who) => who.messageChannel,
        () => address(randomUUID()),
      ),
  ],
  ["a cache that outlives the host", () => outlivesHosts],
  [
    "a variable that calls share",
    () => {
      let current: unknown;
      return async (who) => {
        current = who;
        await null;
        return addressOf(current);
      };
    },
  ],
])("finds credentials shared through %s", async (_what, make) => {
  expect(brief(await run(make))).toEqual(["error contract_credentials_shared"]);
});

it("finds a shared fall-back, and takes no anonymous access for one", async () => {
  const pluginConfig = { users: { 11: "one", 12: "two" } };
  const fallingBack = (other) => (api) => (who) => {
    const own = new Map<string, string>(Object.entries(api.pluginConfig.users)).get(who.requesterSenderId);
    return own ? address(own) : other;
  };
  for (const token of ["shared", "one"])
    expect(brief(await run(fallingBack(address(token)), { pluginConfig }))).toEqual([
      "error contract_credentials_shared",
    ]);
  expect(
    await run(fallingBack({ url: "https://mcp.invalid/", headers: { "X-Role": "guest" } }), { pluginConfig }),
  ).toEqual([]);
});

it("finds the people whom a resolver knows in its config, or is told them", async () => {
  const knowing = (isKnown) => {
    const answer = cached(() => "", addressOf);
    return (who) => (isKnown(who.requesterSenderId) ? answer(who) : null);
  };
  const byConfig = (api) => knowing((id) => Object.hasOwn(api.pluginConfig.users, id));
  const shared = ["error contract_credentials_shared"];
  expect(brief(await run(byConfig, { pluginConfig: { users: { 11: "hush1", 12: "hush2" } } }))).toEqual(shared);
  const byRule = () => knowing((id) => Number(id) === 987_654);
  expect(brief(await run(byRule))).toEqual(["warn contract_not_checked"]);
  expect(brief(await run(byRule, { requesters: [{ requesterSenderId: "987654" }] }))).toEqual(shared);
});

it.each<any>([
  ["error contract_crashed", (who) => who.messageChannel.length && null],
  ["error contract_crashed", () => Promise.reject(new Error("hush1 was refused"))],
  ["error mcp_address_invalid", () => ({ url: "ftp://hush@mcp.invalid" })],
  ["error contract_timeout", () => new Promise(() => {})],
])("gives %s (%#)", async (expected, resolve) => {
  expect(brief(await run(() => resolve, { timeoutMs: 50 }))).toEqual([expected]);
});
