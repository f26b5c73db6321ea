import { chmodSync } from "node:fs";
import { join } from "node:path";
import { PassThrough } from "node:stream";
import { describe, expect, it, vi } from "vitest";
import { createChannelDmPolicy } from "../../../src/adapters/plugin-sdk/channel-dm-policy.js";
import * as channelSetup from "../../../src/adapters/plugin-sdk/channel-setup.js";
import { createTerminalPrompter } from "../../../src/adapters/plugin-sdk/lib/setup/terminal-prompter.js";
import * as setup from "../../../src/adapters/plugin-sdk/setup.js";
import { fc } from "../../support/property.js";
import { scratch, writeFiles } from "../../support/scratch.js";

const sdk: any = { ...setup, ...channelSetup, createChannelDmPolicy };
const cfgOf = (x: object) => ({ channels: { x } });

/** Gives each answer in turn, and keeps the notes. */
const scripted = (...answers: unknown[]) => {
  const notes: string[] = [];
  const next = async () => answers.shift();
  return { notes, text: next, confirm: next, select: next, note: async (text: string) => void notes.push(text) };
};

describe("edits of a section", () => {
  const settings = fc.record({ token: fc.string(), name: fc.string(), other: fc.nat() }, { requiredKeys: [] });
  const accountId = fc.constantFrom("work", "constructor", "toString");

  it("never let a first named account inherit the token, lose a setting, or change what they were given", () =>
    fc.assert(
      fc.property(settings, accountId, (section, id) => {
        const cfg = cfgOf({ ...section });
        const { x } = sdk.patchChannelConfigForAccount({ cfg, channel: "x", accountId: id, patch: { a: 1 } }).channels;
        expect(cfg).toEqual(cfgOf(section));
        expect(x.token).toBeUndefined();
        expect({ ...x, ...x.accounts?.default }).toMatchObject(section);
      }),
    ));

  it.each([
    [{ configPromotion: "preserve-root" }, { token: "t", other: 1, accounts: { One: {} } }],
    [{}, { other: 1, accounts: { One: { token: "t" } } }],
    [
      { singleAccountKeysToMove: ["other"], namedAccountPromotionKeys: ["other"] },
      { token: "t", accounts: { One: { other: 1 } } },
    ],
  ])("promote as the adapter declares: %j", (setupSurface, section) => {
    const cfg = cfgOf({ token: "t", other: 1, accounts: { One: {} } });
    expect(sdk.moveSingleAccountChannelSectionToDefaultAccount({ cfg, channelKey: "x", setupSurface })).toEqual(
      cfgOf(section),
    );
  });

  it("add the wildcard for an open policy, and for no other", () => {
    const resolveAccount = (cfg) => ({ accountId: "default", config: cfg.channels.x });
    const steps = [sdk.createChannelDmPolicy, sdk.createTopLevelChannelDmPolicy, sdk.createLegacyCompatChannelDmPolicy];
    for (const step of steps.map((make) => make({ channel: "x", resolveAccount }))) {
      const under = (policy) => step.setPolicy(cfgOf({ allowFrom: ["a"] }), policy).channels.x;
      expect(under("open")).toMatchObject({ dmPolicy: "open", allowFrom: ["a", "*"] });
      expect(under("allowlist")).toMatchObject({ dmPolicy: "allowlist", allowFrom: ["a"] });
    }
    const nested = sdk.createNestedChannelDmPolicy({ channel: "x", section: "dm" });
    expect(nested.setPolicy({}, "open")).toEqual(cfgOf({ dm: { policy: "open", allowFrom: ["*"] } }));
  });
});

it("a contract's adapter sees only input that its fields accept", () => {
  const fields = { maxAge: { kind: "integer", cli: { flags: "--max-age <n>" } } };
  const contract = sdk.defineChannelSetupContract({ fields, adapter: { applyAccountConfig: ({ input }) => input } });
  expect(contract.applyAccountConfig({ input: { maxAge: "3" } })).toEqual({ maxAge: 3 });
  expect(() => contract.applyAccountConfig({ input: { maxAge: "-3" } })).toThrow(/maxAge takes a whole number/);
  expect(contract.validateInput({ input: { constructor: 1 } })).toMatch(/no setting named constructor/);
  expect(() => sdk.defineChannelSetupContract({ fields: { age: fields.maxAge }, adapter: {} })).toThrow(
    /Name the two alike/,
  );
});

it("senders are asked for again until each is found, and join those that were there", async () => {
  const prompter = scripted("down", "ann, who", "ann");
  const resolveEntries = async ({ entries }) => {
    if (entries[0] === "down") throw new Error("down");
    return entries.map((input) => ({ input, resolved: input === "ann", id: "1" }));
  };
  const question = { prompter, existing: [2], token: "t", parseInputs: sdk.splitSetupEntries, resolveEntries };
  expect(await sdk.promptResolvedAllowFrom(question)).toEqual(["2", "1"]);
  expect(prompter.notes).toEqual([expect.stringMatching(/failed/), "Not found: who"]);
});

it.each([
  ["is kept", { hasConfigToken: true }, [true], { action: "keep", cfg: {} }],
  ["is left to the environment", { envValue: " e " }, [true], { action: "use-env", resolvedValue: "e" }],
  ["is typed", { envValue: "e" }, [false, " s "], { action: "set", cfg: { value: "s" } }],
])("a credential %s", async (_name, state, answers, expected) => {
  const step = { cfg: {}, secretInputMode: "plaintext", accountConfigured: true, allowEnv: true, ...state };
  const applySet = (_cfg, value) => ({ value });
  expect(await sdk.runSingleChannelSecretStep({ ...step, applySet, prompter: scripted(...answers) })).toMatchObject(
    expected,
  );
});

it("a failed look-up of groups is told of, and keeps the entries", async () => {
  const prompter = scripted();
  const step = sdk.createAccountScopedGroupAccessSection({
    resolveAllowlist: () => Promise.reject(new Error("down")),
    fallbackResolved: (entries) => entries,
  });
  expect(await step.resolveAllowlist({ entries: ["#a"], prompter })).toEqual(["#a"]);
  expect(prompter.notes.join()).toMatch(/down.*#a/);
});

it("a proxy loads its wizard only when a step is taken", async () => {
  const loadWizard = vi.fn(async () => ({ status: { resolveConfigured: () => true }, finalize: () => "done" }));
  const proxy = sdk.createDelegatedSetupWizardProxy({ channel: "x", status: {}, loadWizard, delegateFinalize: true });
  expect(loadWizard).not.toHaveBeenCalled();
  expect([await proxy.status.resolveConfigured({}), await proxy.finalize({}), proxy.prepare]).toEqual([
    true,
    "done",
    undefined,
  ]);
});

it("a channel that is not installed refuses each way of setting it up", async () => {
  const { setupAdapter, setupWizard } = sdk.createOptionalChannelSetupSurface({
    channel: "x",
    label: "X",
    npmSpec: "pkg",
  });
  expect(setupAdapter.validateInput({})).toMatch(/Install pkg/);
  expect(() => setupAdapter.applyAccountConfig({})).toThrow(/Install pkg/);
  await expect(setupWizard.finalize({})).rejects.toThrow(/Install pkg/);
});

it("a program is a file that may be run", async () => {
  const folder = writeFiles(scratch(), { tool: "", note: "" });
  chmodSync(join(folder, "tool"), 0o755);
  const names = [join(folder, "tool"), join(folder, "note"), folder, "sh", "sh; true", " "];
  expect(await Promise.all(names.map(sdk.detectBinary))).toEqual([true, false, false, true, false, false]);
});

it.each([
  ["wizard.x.serverUrlPrompt", undefined, "Server URL"],
  ["wizard.x.botSecretEnvPrompt", undefined, "Take the bot secret from the environment?"],
  ["wizard.x.pathKeep", { value: "/a" }, "Keep the path that is set? (/a)"],
  ["mine.own", undefined, "mine.own"],
])("the key %s becomes a phrase", (key, params, phrase) =>
  expect(sdk.createSetupTranslator()(key, params)).toBe(phrase),
);

it("the prompter shows no control sequence of a plugin's, and gives up with its signal", async () => {
  const [input, output, stop] = [new PassThrough(), new PassThrough(), new AbortController()];
  const prompter = createTerminalPrompter({ input, output, signal: stop.signal });
  await prompter.note("a\u001b[2Jb");
  expect(String(output.read())).not.toContain("\u001b");
  const question = prompter.text({ message: "Name" });
  stop.abort();
  await expect(question).rejects.toBeInstanceOf(sdk.WizardCancelledError);
});
