import * as Either from "effect/Either";
import { describe, expect, it } from "vitest";
import { allowPlugin, applyEdits, forgetPlugin, whyNotAllowed } from "../../src/domain/installs/config-edits.js";
import { readVerdict } from "../../src/domain/installs/policy.js";
import { updateTargets } from "../../src/domain/installs/selection.js";
import { formatSpec, parseNpmSpec, sourceNamed } from "../../src/domain/installs/source.js";
import { fc } from "../support/property.js";

describe("an npm spec", () => {
  it.each(["lab", "@acme/lab", "lab@1.2.3", "@acme/lab@beta", "lab@2026.5.3-1"])("may be %s", (text) => {
    expect(formatSpec(Either.getOrThrow(parseNpmSpec(`npm:${text}`)))).toBe(text);
  });

  it.each(["", "--global", "a/b", "git:a/b", "clawhub:lab", "lab@^1", "lab@1", "lab@", "lab@npm:x", "lab@x.tgz"])(
    "may not be %j",
    (text) => expect(Either.isLeft(parseNpmSpec(text))).toBe(true),
  );

  it("may not be a URL, whose password is not repeated", () => {
    const refused = Either.getOrThrow(Either.flip(sourceNamed("https://me:hunter2@example.com/a.tgz", false, {})));
    expect(refused.message).toBe("A plugin cannot be installed from a URL.");
  });

  it("never reaches npm as a flag, a path, a URL or a range", () => {
    const piece = fc.constantFrom(..."a @ / - . : 1 ^ # ~ .tgz npm:".split(" "), " ", "\n");
    fc.assert(
      fc.property(fc.array(piece, { maxLength: 6 }), (pieces) => {
        const spec = Either.getOrUndefined(parseNpmSpec(`${pieces.join("")}`));
        if (spec) expect(formatSpec(spec)).toMatch(/^(@\w[\w.~-]*\/[\w~-]|\w)[\w.~-]*(@\w[\w.-]*)?(?<!\.tgz)$/);
      }),
      { numRuns: 3000 },
    );
  });

  it.each([
    ["lab", false, "npm"],
    ["lab", true, "local"],
    ["npm:lab", true, "npm"],
    ["./typo", false, "local"],
    ["npm-pack:lab.tgz", false, "local"],
  ])("is told from a path: %s, existing: %s", (word, exists, from) => {
    expect(Either.getOrThrow(sourceNamed(word, exists, {})).from).toBe(from);
  });
});

describe("the lists in the config", () => {
  const id = fc.constantFrom("a", "b", "c");
  const config = fc.record({ plugins: fc.record({ allow: fc.array(id), deny: fc.array(id) }) });
  const allows = (settings, name: string) => !whyNotAllowed(settings, { id: name } as any);

  it("allow a plugin once it is installed, and no other's standing changes on install or uninstall", () => {
    fc.assert(
      fc.property(config, id, (before, name) => {
        const installed = applyEdits(before, allowPlugin(before, { id: name } as any));
        const removed = applyEdits(before, forgetPlugin(before, [name], []));
        expect(allows(installed, name)).toBe(true);
        for (const other of ["a", "b", "c"].filter((each) => each !== name)) {
          expect([allows(installed, other), allows(removed, other)]).toEqual(Array(2).fill(allows(before, other)));
        }
      }),
    );
  });
});

describe("the plugins to update", () => {
  const known: any = { records: [{ id: "lab", resolvedName: "@acme/lab" }], ids: ["lab", "mine"] };

  it("are each named once, with the spec that was given in any order", () => {
    const words = fc.shuffledSubarray(["lab", "lab", "@acme/lab@beta", "lab@beta"], { minLength: 3 });
    fc.assert(
      fc.property(words, (given) => {
        expect(Either.getOrThrow(updateTargets(known, given))).toEqual([{ id: "lab", spec: "@acme/lab@beta" }]);
      }),
    );
  });

  it.each([
    [["lab@beta", "lab@1.0.0"], "install_source_invalid"],
    [["mine"], "install_not_tracked"],
    [["lab", "nobody"], "plugin_not_found"],
  ])("cannot be %j", (words, code) => {
    expect(updateTargets(known, words)).toMatchObject({ left: { code } });
  });
});

describe("a policy's answer", () => {
  it("allows only when it says so, in protocol 1", () => {
    const answer = fc.record(
      {
        protocolVersion: fc.constantFrom(1, "1", 2),
        decision: fc.constantFrom("allow", "ALLOW", "warn", "block", true),
        reason: fc.jsonValue(),
        findings: fc.jsonValue(),
      },
      { requiredKeys: [] },
    );
    fc.assert(
      fc.property(answer, (given) => {
        const verdict = Either.getOrUndefined(readVerdict(JSON.stringify(given), (text) => text));
        expect(verdict?.decision === "allow").toBe(given.protocolVersion === 1 && given.decision === "allow");
      }),
      { numRuns: 500 },
    );
  });
});
