import * as Either from "effect/Either";
import { expect, it } from "vitest";
import { planTarget } from "../../src/domain/gateway/target.js";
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
