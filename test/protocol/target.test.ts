import * as Either from "effect/Either";
import { expect, it } from "vitest";
import { locateTarget } from "../../src/adapters/cli/client/target.js";
import { runOn } from "../../src/adapters/cli/invocation.js";
import { catalogHost } from "../../src/adapters/presets/cli.js";
import { planTarget } from "../../src/domain/gateway/target.js";
import { hostOptions } from "../support/host.js";
import { fc } from "../support/property.js";

const plan = (gateway, options = {}, variables = {}) =>
  Either.match(planTarget({ gateway }, options, variables), {
    onLeft: ({ code }) => code,
    onRight: ({ url, secret }) => [url, secret?.value],
  });

const auth = { token: "local" };
const remote = { mode: "remote", auth, remote: { url: "wss://far.example", token: "far" } };
const env = { CHELA_GATEWAY_URL: "https://env.example", CHELA_GATEWAY_TOKEN: "env" };

it.each([
  [{}, {}, {}, ["ws://127.0.0.1:18789", undefined]],
  [{ auth, port: 1, bind: "lan", tls: { enabled: true } }, {}, {}, ["wss://127.0.0.1:1", "local"]],
  [{ bind: "custom", customBindHost: "::1" }, {}, { OPENCLAW_GATEWAY_PORT: "2" }, ["ws://[::1]:2", undefined]],
  [{ auth }, { password: "flag" }, {}, ["ws://127.0.0.1:18789", "flag"]],
  [{ auth }, {}, env, ["wss://env.example", "env"]],
  [remote, {}, {}, ["wss://far.example", "far"]],
  [remote, { port: 3 }, env, ["ws://127.0.0.1:3", "local"]],
  [{ mode: "remote" }, {}, {}, "config_invalid"],
  [{ auth }, { token: " " }, {}, "gateway_auth_missing"],
  [{}, { port: Number.NaN }, {}, "config_invalid"],
  [{}, { url: "localhost:18789" }, {}, "request_invalid"],
  [{}, { url: "ws://user:secret@host" }, {}, "request_invalid"],
])("config %j, flags %j and variables %j lead to %j", (gateway, options, variables, expected) =>
  expect(plan(gateway, options, variables)).toEqual(expected),
);

it("gives --url no secret from the config or the environment", () =>
  fc.assert(
    fc.property(
      fc.constantFrom({ auth }, remote),
      fc.domain(),
      fc.option(fc.constant("flag"), { nil: undefined }),
      (gateway, host, token) => {
        expect(plan(gateway, { url: `ws://${host}`, token }, env)).toEqual([`ws://${host}`, token]);
      },
    ),
  ));

// Finding the target opens no connection.
it.each([
  [{ url: "ws://far.example/?key=hidden", token: "hidden" }, {}, 1],
  [{ url: "HTTP://192.0.2.1:1", password: "hidden" }, {}, 1],
  [{}, { mode: "remote", remote: { url: "ws://far.example", token: "hidden" } }, 1],
  [{ url: "wss://far.example", token: "hidden" }, {}, 0],
  [{ url: "ws://[::1]:1", token: "hidden" }, {}, 0],
  [{ url: "ws://far.example" }, {}, 0],
  [{}, { auth, bind: "custom", customBindHost: "192.0.2.1" }, 0],
])("flags %j and config %j give %i warnings of a secret in the clear", async (flags, gateway, count) => {
  const { logs, options } = hostOptions({ config: { gateway } });
  await runOn(catalogHost(options), locateTarget(flags));
  expect(logs.filter(({ level, message }) => level === "warn" && /unencrypted/.test(message))).toHaveLength(count);
  expect(JSON.stringify(logs)).not.toContain("hidden");
});
