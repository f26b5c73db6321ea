import { chmodSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { echoTool, refusal, startHost } from "../support/host.js";
import { scratch } from "../support/scratch.js";
import { bearer, serve, TOKEN } from "./support.js";

const call = { tool: "echo" };
const auth = (settings: object) => ({ config: { gateway: { auth: settings } } });

describe("a secret", () => {
  it("must be given whole, as a bearer token", async () => {
    const { invoke, send } = await serve();
    const wrong = [TOKEN, "Bearer", `Bearer ${TOKEN}x`, `Bearer ${TOKEN.slice(0, -1)}`, `Basic ${TOKEN}`];
    for (const headers of [{}, ...wrong.map((authorization) => ({ authorization }))]) {
      const answer = await invoke(call, headers);
      expect([answer.status, answer.json]).toEqual([401, { error: { message: "Unauthorized", type: "unauthorized" } }]);
      expect(answer.headers["www-authenticate"]).toBe("Bearer");
    }
    expect((await send("POST", `/tools/invoke?token=${TOKEN}`, {}, "{}")).status).toBe(401);
    expect((await invoke(call, { authorization: `bearer  ${TOKEN}`, origin: "https://app.example" })).status).toBe(200);
  });

  it.each([
    ["a token option", auth({ mode: "none" }), { token: "right" }],
    ["a password option", auth({ token: "wrong" }), { password: "right" }],
    ["the config's token", { ...auth({ token: "right" }), env: { CHELA_GATEWAY_TOKEN: "wrong" } }, {}],
    ["the config's password", { ...auth({ password: "right" }), env: { CHELA_GATEWAY_TOKEN: "wrong" } }, {}],
    ["the config's mode", auth({ mode: "password", token: "wrong", password: "right" }), {}],
    ["the auth option", auth({ mode: "password", token: "right", password: "wrong" }), { auth: "token" }],
    ["Chela's variable", { env: { CHELA_GATEWAY_TOKEN: "right", OPENCLAW_GATEWAY_TOKEN: "wrong" } }, {}],
    ["OpenClaw's variable", { env: { OPENCLAW_GATEWAY_PASSWORD: "right" } }, {}],
    ["a reference to a variable", { ...auth({ token: "${T}" }), env: { T: "right" } }, {}],
    ["a SecretRef", { ...auth({ token: { source: "env", provider: "default", id: "T" } }), env: { T: "right" } }, {}],
  ])("comes from %s", async (_name, options, gateway) => {
    const { invoke } = await serve(options, gateway);
    const answers = await Promise.all([invoke(call, bearer("right")), invoke(call, bearer("wrong")), invoke(call, {})]);
    expect(answers.map(({ status }) => status)).toEqual([200, 401, 401]);
  });

  it("comes from a file, and may hold letters beyond ASCII", async () => {
    const path = join(scratch({ token: "pässwörd\n" }), "token");
    chmodSync(path, 0o600);
    const config = {
      secrets: { providers: { vault: { source: "file", path, mode: "singleValue" } } },
      gateway: { auth: { token: { source: "file", provider: "vault", id: "value" } } },
    };
    const { invoke } = await serve({ config }, {});
    expect((await invoke(call, bearer(Buffer.from("pässwörd").toString("latin1")))).status).toBe(200);
  });

  it("stays out of the log, though it was given with a line break", async () => {
    const tools = [echoTool("leaky", { execute: () => Promise.reject(new Error(`saw ${TOKEN}.`)) })];
    const { invoke, host } = await serve({ tools }, { password: `${TOKEN}\n` });
    await invoke({ tool: "leaky" });
    expect(JSON.stringify(host.logs)).toContain("saw ***.");
    expect(JSON.stringify(host.logs)).not.toContain(TOKEN);
  });
});

it.each([
  ["no secret", {}, {}, "gateway_auth_missing", /no token/],
  ["no secret of the mode's kind", auth({ mode: "password", token: "t" }), {}, "gateway_auth_missing", /no password/],
  [
    "an unset variable, whatever else is set",
    { ...auth({ token: "${TOKEN}" }), env: { CHELA_GATEWAY_TOKEN: "other" } },
    {},
    "gateway_auth_missing",
    /gateway\.auth\.token.*TOKEN/,
  ],
  [
    "a SecretRef that leads nowhere",
    auth({ token: { source: "env", provider: "default", id: "ABSENT" } }),
    {},
    "secret_unresolved",
    /ABSENT/,
  ],
  ["a blank token", auth({ token: "  " }), {}, "gateway_auth_missing", /blank/],
  ["a token that is no string", auth({ token: 12345 }), {}, "gateway_auth_missing", /neither a string/],
  ["a blank option over auth that is off", auth({ mode: "none" }), { token: "" }, "gateway_auth_missing", /blank/],
  ["two secrets in the config", auth({ token: "t", password: "p" }), {}, "config_invalid", /both/],
  ["two secrets as options", {}, { token: "t", password: "p" }, "config_invalid", /Both/],
  ["an unknown mode", {}, { auth: "off" }, "config_invalid", /"off"/],
])("does not listen with %s", async (_name, options, gateway, code, message) => {
  const error = await refusal((await startHost(options)).listen({ port: 0, ...gateway }));
  expect([error.code, error.message]).toEqual([code, expect.stringMatching(message)]);
});

it("with auth off, serves local programs and local pages, and no other site's page", async () => {
  const { invoke, port } = await serve(auth({ mode: "none" }), {});
  const statusWith = async (headers) => (await invoke(call, headers)).status;
  for (const headers of [{}, { origin: "http://localhost:3000" }, { host: `[::1]:${port}` }]) {
    expect(await statusWith(headers)).toBe(200);
  }
  for (const origin of ["https://site.example", "null", "http://127.0.0.1.site.example"]) {
    expect(await statusWith({ origin })).toBe(401);
  }
  expect(await statusWith({ host: `site.example:${port}` })).toBe(401);
});
