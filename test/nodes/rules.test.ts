import * as Either from "effect/Either";
import { describe, expect, it } from "vitest";
import { misspeltRules } from "../../src/domain/config/restrictions.js";
import { planNodeTarget } from "../../src/domain/gateway/target.js";
import { Frames } from "../../src/domain/nodes/frames.js";
import { afterApproval, afterConnect, afterRejection, granted } from "../../src/domain/nodes/pairing.js";
import { objectionTo, platformOf, scopesToApprove } from "../../src/domain/nodes/policy.js";
import { named, paramsFor, readDescriptors } from "../../src/domain/nodes/tools.js";
import { findNode } from "../../src/domain/nodes/view.js";
import { reconnectDelay } from "../../src/domain/nodes/wire.js";
import { fc } from "../support/property.js";
import { descriptor } from "./support.js";

const COMMANDS = ["lab.a", "lab.b", "camera.snap", "location.get", "system.run", "constructor"];
const PLATFORMS = ["linux", "ios", "macos", "unknown"];
const command = fc.constantFrom(...COMMANDS);
const commands = fc.subarray(COMMANDS);
const platform = fc.constantFrom(...PLATFORMS);
const marks = fc.record({ dangerous: fc.boolean(), hasPolicy: fc.boolean(), defaultPlatforms: fc.subarray(PLATFORMS) });
const UNMARKED = { dangerous: false, hasPolicy: false, defaultPlatforms: [] };

describe("the allow-list", () => {
  const holds = (law: (...args: any[]) => void) =>
    fc.assert(fc.property(command, platform, marks, commands, commands, (...args) => void law(...args)));

  it("lets nothing through that is denied", () =>
    holds((name, os, mark, allow, deny) =>
      expect(objectionTo(name, os, mark, { commands: { allow, deny: [...deny, name] } })).toBeDefined(),
    ));

  it("means the same in both spellings, and in a mix of them", () =>
    holds((name, os, mark, allow, deny) => {
      const verdict = objectionTo(name, os, mark, { commands: { allow, deny } });
      expect(objectionTo(name, os, mark, { allowCommands: allow, denyCommands: deny })).toEqual(verdict);
      const mixed = { commands: { allow: allow.slice(1), deny: deny.slice(0, 1) } };
      const rest = { allowCommands: allow.slice(0, 1), denyCommands: deny.slice(1) };
      expect(objectionTo(name, os, mark, { ...mixed, ...rest })).toEqual(verdict);
    }));

  it("lets a dangerous command through only by name, and with a policy", () =>
    holds((_name, os, mark, allow) => {
      const passes = !objectionTo("lab.a", os, { ...mark, dangerous: true }, { allowCommands: allow });
      expect(passes).toBe(allow.includes("lab.a") && mark.hasPolicy);
    }));

  it("lets another plugin command through by name, or on its default platforms", () =>
    holds((_name, os, mark, allow) => {
      const passes = !objectionTo("lab.a", os, { ...mark, dangerous: false }, { allowCommands: allow });
      expect(passes).toBe(allow.includes("lab.a") || mark.defaultPlatforms.includes(os));
    }));

  it("never relays a shell command, and lets no plugin make the camera a default", () =>
    holds((_name, os, mark, allow) => {
      expect(objectionTo("system.run", os, mark, { allowCommands: allow })).toBeDefined();
      expect(objectionTo("camera.snap", os, mark, {})).toBeDefined();
    }));

  it("has the defaults of OpenClaw's apps, by platform", () => {
    expect(objectionTo("location.get", platformOf("iOS 18.4"), UNMARKED)).toBeUndefined();
    expect(objectionTo("location.get", platformOf("linux"), UNMARKED)).toBeDefined();
    expect(["darwin", "win32", "iosish", "__proto__"].map(platformOf)).toEqual([
      "macos",
      "windows",
      "unknown",
      "unknown",
    ]);
  });

  it("asks more of an approver the more a node can do", () =>
    expect([[], ["lab.a"], ["lab.a", "fs.listDir"]].map((list) => scopesToApprove(list).at(-1))).toEqual([
      "operator.pairing",
      "operator.write",
      "operator.admin",
    ]));

  it("notices a misspelt list", () => {
    const nodes = { denyComands: [], commands: { denny: [] }, pairing: {}, browser: {}, allowSkills: true };
    expect(misspeltRules({ gateway: { nodes } }).map(({ meant }) => meant)).toEqual(["deny", "denyCommands"]);
  });
});

describe("pairing", () => {
  const surface = fc.record({ platform, caps: fc.subarray(["x", "y"]), commands });
  const connecting = (record, declared, id = "r") =>
    afterConnect(record, { nodeId: "n", profile: {} as any, surface: declared }, id, 0);

  it("grants only what is declared now, and was in a request that was approved", () =>
    fc.assert(
      fc.property(fc.array(fc.oneof(surface, fc.constantFrom("approve", "reject"))), surface, (steps, declared) => {
        const seen = new Set<string>();
        let record: any;
        for (const step of steps) {
          if (typeof step === "object") record = connecting(record, step);
          else if (record && step === "reject") record = afterRejection(record);
          else if (record) {
            for (const name of record.pending?.commands ?? []) seen.add(name);
            record = afterApproval(record, 0);
          }
        }
        expect(granted(declared, record?.approved).commands).toEqual(declared.commands.filter((one) => seen.has(one)));
      }),
    ));

  it("keeps a request's id just while the node asks for the same", () =>
    fc.assert(
      fc.property(surface, surface, (first, second) => {
        const asked = connecting(undefined, first, "1");
        expect(connecting(asked, first, "2").pending?.requestId).toBe("1");
        const isSame = JSON.stringify(first) === JSON.stringify(second);
        expect(connecting(asked, second, "2").pending?.requestId).toBe(isSame ? "1" : "2");
      }),
    ));

  it("asks nothing for less, and asks again for another platform", () =>
    fc.assert(
      fc.property(surface, (first) => {
        const paired = afterApproval(connecting(undefined, first), 0);
        expect(connecting(paired, { ...first, commands: first.commands.slice(1) }).pending).toBeUndefined();
        const moved = connecting(paired, { ...first, platform: "android" });
        expect(moved.pending).toBeDefined();
        expect(granted(moved.pending as any, moved.approved).platform).toBe(first.platform);
      }),
    ));
});

describe("tools", () => {
  const offers = fc.uniqueArray(
    fc.record({
      nodeId: fc.constantFrom("11111111aa", "22222222bb", "33333333cc"),
      displayName: fc.constantFrom("Box", "box", "7 é", "日本", "x".repeat(99), undefined),
      descriptor: fc.constantFrom("echo", "box_echo", "Other", "y".repeat(64)).map((name) => descriptor(name)),
    }),
    { selector: ({ nodeId, descriptor }) => nodeId + descriptor.name },
  );

  it("gives each a safe name of its own, whichever node came first", () =>
    fc.assert(
      fc.property(offers, (given) => {
        const tools = named(given);
        expect(new Set(tools.map(({ name }) => name.toLowerCase())).size).toBe(given.length);
        for (const { name } of tools) expect(name).toMatch(/^[A-Za-z][\w-]{0,63}$/);
        expect(named(given.toReversed())).toEqual(expect.arrayContaining([...tools]));
      }),
    ));

  it("keeps only well-formed descriptors of declared commands, within the limits", () => {
    const bad = [null, descriptor("1st"), descriptor("a", { command: "other" }), descriptor("GOOD")];
    const huge = descriptor("huge", { parameters: { description: "x".repeat(70_000) } });
    const [only, ...rest] = readDescriptors(
      [descriptor("good", { description: "d".repeat(2000) }), ...bad, huge],
      ["lab.echo"],
    );
    expect([only?.name, only?.description.length, rest]).toEqual(["good", 1024, []]);
    const many = Array.from({ length: 200 }, (_, index) => descriptor(`t${index}`));
    expect(readDescriptors(many, ["lab.echo"])).toHaveLength(128);
  });

  it("takes mcp for display alone, except on the command of OpenClaw's MCP bridge", () => {
    const mcp = { server: "s", tool: "t" };
    expect(paramsFor(descriptor("a", { mcp }), { x: 1 })).toEqual({ x: 1 });
    expect(paramsFor(descriptor("a", { mcp, command: "mcp.tools.call.v1" }), {})).toEqual({ ...mcp, arguments: {} });
  });
});

describe("frames", () => {
  const receiver = (options = {}) => {
    const faults: any[] = [];
    return {
      faults,
      frames: new Frames({ write: async () => {}, onFault: (error) => faults.push(error), ...options }),
    };
  };
  const data = (more = {}) =>
    JSON.stringify({ v: 1, kind: "data", message: 0, index: 0, last: true, data: "AAAA", ...more });

  it("carries messages that are sent at once whole and in order, in chunks under the limit", () =>
    fc.assert(
      fc.asyncProperty(fc.array(fc.constantFrom(0, 1, 8191, 8192, 8193, 20_000), { maxLength: 4 }), async (sizes) => {
        const { frames, faults } = receiver();
        const got: string[] = [];
        frames.listen((message) => void got.push(Buffer.from(message).toString("hex")));
        const write = async (frame: string) => {
          expect(frame.length).toBeLessThan(16_384);
          frames.receive(frame);
        };
        const sender = receiver({ write }).frames;
        const messages = sizes.map((length, seed) => Buffer.from(Array.from({ length }, (_, at) => (at + seed) % 251)));
        await Promise.all(messages.map((message) => sender.send(message)));
        expect([got, faults]).toEqual([messages.map((message) => message.toString("hex")), []]);
      }),
      { numRuns: 25 },
    ));

  it.each([
    ["text", ["hello"], {}, "node_stream_invalid"],
    ["a gap", [data({ index: 1 })], {}, "node_stream_invalid"],
    ["a repeat", [data(), data()], {}, "node_stream_invalid"],
    ["bad base64", [data({ data: "!" })], {}, "node_stream_invalid"],
    ["an empty fragment", [data({ data: "", last: false })], {}, "node_stream_invalid"],
    ["a message past its limit, before its end", [data({ last: false })], { maxMessageBytes: 2 }, "node_limit"],
    ["nine messages with no listener", [...Array(9).keys()].map((message) => data({ message })), {}, "node_limit"],
  ])("closes on %s", async (_what, chunks, options, code) => {
    const { frames, faults } = receiver(options);
    for (const chunk of chunks) frames.receive(chunk);
    expect(faults).toMatchObject([{ code }]);
    await expect(frames.send(Uint8Array.of(1))).rejects.toMatchObject({ code });
  });

  it("closes when its listener falls behind", () => {
    const { frames, faults } = receiver({ maxMessageBytes: 4 });
    frames.listen(() => new Promise(() => {}));
    for (const message of [0, 1]) frames.receive(data({ message }));
    expect(faults).toMatchObject([{ code: "node_limit" }]);
  });
});

it("a node waits longer after each failure, up to 30 s", () =>
  fc.assert(
    fc.property(fc.nat(2000), fc.double({ min: 0, max: 1, noNaN: true }), (failures, chance) => {
      const wait = reconnectDelay(failures, chance);
      expect(wait >= 250 && wait <= 30_000 && wait <= reconnectDelay(failures + 1, chance)).toBe(true);
    }),
  ));

it("finds a node by id, name or prefix, never guesses, and lets no stranger take a paired node's name", () => {
  const nodes = [
    { nodeId: "abcdef01", displayName: "Box", connected: false, paired: true },
    { nodeId: "abcdef02", displayName: "box", connected: true, paired: false },
    { nodeId: "abcdef03", displayName: "abcdef01", connected: false, paired: true },
  ];
  const find = (query) => Either.match(findNode(nodes, query), { onLeft: (p) => p.code, onRight: (n) => n.nodeId });
  expect(["abcdef01", " BOX", "abcdef", "abc", ""].map(find)).toEqual([
    ...["abcdef01", "abcdef01"],
    ...Array(3).fill("node_not_found"),
  ]);
});

it("a node names its gateway in parts or whole, and sends the config's secret only to the former", () => {
  const plan = (options, variables = {}) => {
    const { url, secret } = Either.getOrThrow(
      planNodeTarget({ gateway: { auth: { token: "own" } } }, options, variables),
    );
    return [url, secret?.value];
  };
  expect(plan({})).toEqual(["ws://127.0.0.1:18789", "own"]);
  expect(plan({ host: "::1", port: 1, tls: true, contextPath: "gw" })).toEqual(["wss://[::1]:1/gw", "own"]);
  expect(plan({ url: "ws://a.test" })).toEqual(["ws://a.test", undefined]);
  expect(plan({ url: "ws://a.test" }, { CHELA_GATEWAY_TOKEN: "env" })).toEqual(["ws://a.test", "env"]);
});

it.each(["a.test:1", "ws://a.test", "[::1]:1", "a.test/gw", "me@a.test"])("--host %s is more than a host", (host) =>
  expect(Either.merge(planNodeTarget({}, { host } as any, {}))).toMatchObject({ fix: expect.stringMatching(/--port/) }),
);
