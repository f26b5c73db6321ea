import { isIPv4 } from "node:net";
import * as Either from "effect/Either";
import { expect, it } from "vitest";
import { isLoopback, planListener } from "../../src/domain/config/listener.js";
import { fc } from "../support/property.js";

/** Nothing here opens a port: these are plans. */

const some = (fields) => fc.record<any>(fields, { requiredKeys: [] });
const oneOf = (...values) => fc.constantFrom(...values);
const bind = oneOf("loopback", "auto", "lan", "custom", "tailnet");
const mode = oneOf("token", "password", "none");
const secret = (name: string) => oneOf(`secret-${name}`, `secret-${name}`, `secret-${name}`, "");

const inputs = fc.tuple(
  some({
    bind,
    customBindHost: oneOf("127.0.0.2", "::1", "192.0.2.1", "127.0.0.1.example"),
    auth: some({ mode, token: secret("config-token"), password: secret("config-password") }),
  }),
  some({ bind, auth: mode, token: secret("option-token"), password: secret("option-password") }),
  some({ CHELA_GATEWAY_TOKEN: secret("env-token"), OPENCLAW_GATEWAY_PASSWORD: secret("env-password") }),
);

/** Holds `law` for every plan that is accepted. */
const forPlans = (law) =>
  fc.assert(
    fc.property(inputs, ([gateway, options, env]) => {
      Either.map(planListener({ gateway }, options, env), (plan) => law(plan, gateway, options));
    }),
    { numRuns: 1000 },
  );

it("turns auth off only when told to, and then only on loopback", () =>
  forPlans((plan, gateway, options) => {
    if (plan.secret) return;
    expect(options.auth ?? gateway.auth?.mode).toBe("none");
    expect(["127.0.0.1", "127.0.0.2", "::1"]).toContain(plan.host);
  }));

it("stays on loopback unless told otherwise", () =>
  forPlans((plan, gateway, options) => {
    if (!["lan", "custom"].includes(options.bind ?? gateway.bind)) expect(plan.host).toBe("127.0.0.1");
  }));

it("asks for a secret of the chosen kind, and the option's before any other", () =>
  forPlans((plan, gateway, options) => {
    const given = ["token", "password"].find((kind) => kind in options);
    const kind = options.auth ?? given ?? gateway.auth?.mode;
    if (kind === "none") return;
    expect(plan.secret.value).toMatch(new RegExp(`^secret-.*${kind ?? ""}$`));
    if (kind in options) expect(plan.secret.value).toBe(options[kind]);
  }));

it("gives a fix with every refusal, and never a secret", () => {
  fc.assert(
    fc.property(inputs, ([gateway, options, env]) => {
      Either.mapLeft(planListener({ gateway }, options, env), (problem) => {
        expect(problem.fix).not.toBe("");
        expect(JSON.stringify(problem)).not.toContain("secret-");
      });
    }),
  );
});

it("takes for loopback no IPv4 look-alike that would be looked up as a name", () => {
  const part = fc.oneof(fc.nat(300).map(String), oneOf("00", "010"));
  fc.assert(
    fc.property(fc.tuple(part, part, part), (parts) => {
      const host = ["127", ...parts].join(".");
      expect(isLoopback(host)).toBe(isIPv4(host));
    }),
  );
});

it("takes the port from the option, the environment, the config, then the default", () => {
  const portOf = (gateway, options, env) =>
    Either.merge(
      Either.mapBoth(planListener({ gateway }, { token: "t", ...options }, env), {
        onLeft: ({ code }) => code,
        onRight: ({ port }) => port,
      }),
    );
  const env = { CHELA_GATEWAY_PORT: "2", OPENCLAW_GATEWAY_PORT: "3" };
  expect([
    portOf({ port: 4 }, { port: 0 }, env),
    portOf({ port: 4 }, {}, env),
    portOf({ port: 4 }, {}, { ...env, CHELA_GATEWAY_PORT: "" }),
    portOf({ port: 4 }, {}, {}),
    portOf({}, {}, {}),
  ]).toEqual([0, 2, 3, 4, 18_789]);
  for (const bad of [" ", "0x50", "1e3", "-1", "80.5", "65536"]) {
    expect(portOf({}, {}, { CHELA_GATEWAY_PORT: bad })).toBe("config_invalid");
  }
  expect(portOf({ mode: "remote" }, {}, {})).toBe("config_invalid");
});
