import { describe, expect, it } from "@effect/vitest";
import * as Effect from "effect/Effect";
import { judge } from "../../src/domain/registrations/judge.js";
import { admit, emptyRegistry } from "../../src/domain/registrations/registry.js";
import { application } from "../../src/domain/tools/application.js";
import { echoTool, inline } from "../support/host.js";
import { fc } from "../support/property.js";
import { channel, declaresAll, f, NAMES, samples } from "./samples.js";
import { load, trusted } from "./support.js";

/** A host has one of each, or each plugin has, so any two calls clash. */
const NAMELESS = /^register(Memory(?!Embedding)|DetachedTaskRuntime)/;

const ownerCalled = (id: string): any => ({
  ...application,
  id,
  manifest: { id, ...declaresAll },
  kinds: ["memory"],
  holdsMemorySlot: true,
});

it.each(Object.entries(samples))("admits %s by its duplicate rule, into a new registry", (method, sample) => {
  const draftsOfNames = fc.array(fc.array(fc.constantFrom(...NAMES), { maxLength: 4 }), { maxLength: 3 });
  fc.assert(
    fc.property(draftsOfNames, (drafts) => {
      let registry = emptyRegistry;
      let standing: any[] = [];
      for (const [seat, names] of drafts.entries()) {
        const owner = ownerCalled(`p${seat}`);
        const calls = names.map((name, n) => ({
          ...(judge(owner, sample.live[0] as any, method as any, sample.valid(name)) as any).registration,
          name: NAMELESS.test(method) ? "" : name,
          tag: `${seat}.${n}`,
        }));
        const refused: string[] = [];
        for (const call of calls) {
          const outcomeWith = (held) =>
            held.name === call.name ? sample.repeat[held.owner === owner ? 0 : 1] : "both";
          const holder = standing.find((held) => outcomeWith(held) !== "both");
          if (!holder) standing.push(call);
          else if (outcomeWith(holder) === "refused") refused.push(call.tag);
          else if (outcomeWith(holder) === "replaces") standing = standing.with(standing.indexOf(holder), call);
        }

        const before = [...registry].map(([key, list]) => [key, Object.freeze(list)]);
        const admission = admit(registry, Object.freeze(calls));
        expect([...registry]).toEqual(before);
        registry = admission.registry;
        expect([...registry.values()].flat().map(({ tag }: any) => tag)).toEqual(standing.map(({ tag }) => tag));
        expect(admission.refused.map(({ registration }: any) => registration.tag)).toEqual(refused);
      }
    }),
    { numRuns: 40 },
  );
});

describe("a clash between plugins", () => {
  const route = (path: string, more = {}) => ({ path, auth: "plugin", handler: f, ...more });
  const command = (name: string, more = {}) => ({ name, description: "d", handler: f, ...more });
  const extension = (namespace: string) => ({ namespace, description: "d", sessionEntrySlotKey: "slot" });
  const prefix = { match: "prefix", auth: "gateway" };

  it.scoped.each([
    ["registerTool", echoTool("Search"), echoTool("search"), true],
    ["registerCommand", command("Go"), command("go"), true],
    ["registerCommand", command("go"), command("walk", { nativeNames: { discord: "GO" } }), true],
    ["registerHttpRoute", route("/a"), route("/A/", { replaceExisting: true }), true],
    ["registerHttpRoute", route("/a"), route("/a", { match: "prefix" }), false],
    ["registerHttpRoute", route("/a", prefix), route("/a/b"), true],
    ["registerHttpRoute", route("/a/b"), route("/", prefix), true],
    ["registerHttpRoute", route("/a", prefix), route("/ab"), false],
    ["registerNodeInvokePolicy", { commands: ["a", "b"], handle: f }, { commands: ["b", "c"], handle: f }, true],
    ["registerSessionExtension", extension("a"), extension("b"), true],
    [
      "registerInteractiveHandler",
      { channel: "slack", namespace: "a", handler: f },
      { channel: "telegram", namespace: "a", handler: f },
      false,
    ],
  ])("is judged by what the names mean: %j", ([method, earlier, later, clashes]: any) =>
    Effect.gen(function* () {
      const loaded = yield* load([
        inline("first", (api) => api[method](earlier)),
        inline("p", (api) => api[method](later)),
      ]);
      expect(loaded.kept("first")).toEqual([method]);
      expect(loaded.kept()).toEqual(clashes ? [] : [method]);
      const refusal = { level: "error", code: "registration_duplicate", message: expect.stringContaining('"first"') };
      expect(loaded.faults()).toMatchObject(clashes ? [{ ...refusal, pluginId: "p" }] : []);
    }),
  );

  it.scoped("costs the loser of a channel its later tools", () =>
    Effect.gen(function* () {
      const loaded = yield* load([
        inline("first", (api) => api.registerChannel(channel("chat"))),
        inline("p", (api) => {
          api.registerTool(echoTool("before"));
          api.registerChannel({ plugin: channel("chat") });
          api.registerTool(echoTool("after"));
        }),
        inline("last", (api) => api.registerTool(echoTool("other"))),
      ]);
      expect(loaded.calls("registerTool").flatMap(({ names }) => names)).toEqual(["before", "other"]);
      expect(loaded.faults().map((it) => it.registration)).toEqual(["registerChannel(chat)", "registerTool(after)"]);
    }),
  );
});

describe("a memory capability", () => {
  const artifacts = { listArtifacts: f };
  const capabilityAfter = (register) =>
    Effect.map(load([trusted(register)]), (loaded) => loaded.calls("registerMemoryCapability")[0].args[0]);

  it.scoped("takes in a call that has only publicArtifacts, and its methods keep their this", () =>
    Effect.gen(function* () {
      class Memory {
        #lines = ["Remember"];
        promptBuilder() {
          return this.#lines;
        }
      }
      const capability = yield* capabilityAfter((api) => {
        api.registerMemoryCapability(new Memory());
        api.registerMemoryCapability({ publicArtifacts: artifacts });
      });
      expect(capability.promptBuilder()).toEqual(["Remember"]);
      expect(capability.publicArtifacts).toBe(artifacts);
    }),
  );

  it.scoped("is put together from the three single calls, and replaced by a whole one", () =>
    Effect.gen(function* () {
      const singly = (api) => {
        api.registerMemoryPromptSection(f);
        api.registerMemoryFlushPlan(f);
        api.registerMemoryRuntime({});
      };
      expect(Object.keys(yield* capabilityAfter(singly))).toEqual(["promptBuilder", "flushPlanResolver", "runtime"]);
      const whole = { runtime: {} };
      expect(yield* capabilityAfter((api) => [singly(api), api.registerMemoryCapability(whole)])).toBe(whole);
    }),
  );
});
