// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are the config's references
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import * as Effect from "effect/Effect";
import * as Either from "effect/Either";
import * as fc from "effect/FastCheck";
import JSON5 from "json5";
import { describe, expect } from "vitest";
import { environmentLayer } from "../../../src/adapters/config/environment.js";
import { configSourceLayer } from "../../../src/adapters/config/layer.js";
import { editJson5 } from "../../../src/adapters/json5/edit.js";
import { memberOf, outlineOf } from "../../../src/adapters/json5/outline.js";
import { parseJson5 } from "../../../src/adapters/json5/read.js";
import { type Edit, planEdits } from "../../../src/domain/config/config-changes.js";
import { escapeText, fillReferences, fillText } from "../../../src/domain/config/env-references.js";
import { maskSecrets, restoreSecrets } from "../../../src/domain/config/masking.js";
import { Settings } from "../../../src/domain/config/settings.js";
import { setIn } from "../../../src/domain/data.js";
import { understand } from "../../../src/layers/config/revision.js";
import { ConfigSource } from "../../../src/services/ports/config-source.js";
import { Environment } from "../../../src/services/ports/environment.js";
import { scratch } from "../../support/scratch.js";
import { expectPlain, expectProblem, fuzz } from "../harness.js";
import {
  asJson5,
  changes,
  data,
  dataOf,
  joined,
  keys,
  mutatedData,
  mutatedText,
  oneOf,
  onWindows,
  pathsIn,
  shapedLike,
  spellings,
  texts,
} from "../inputs.js";

const SECRET = "hunter2-correct-horse";
const env = { KEY: SECRET, EMPTY: "", NESTED: "${KEY}" };
const references = joined(["${KEY}", "${EMPTY}", "${UNSET}", "$", "${", "}", "KEY", "x"], 4);
const configsOf = (values: fc.Arbitrary<unknown>) =>
  fc.array(fc.tuple(keys, values), { maxLength: 4 }).map(Object.fromEntries);

/** Vitest's own comparison looks at `constructor`, which is data here. */
const expectSame = (actual: unknown, wanted: unknown) =>
  expect(isDeepStrictEqual(actual, wanted), `${JSON.stringify(actual)} for ${JSON.stringify(wanted)}`).toBe(true);

/** All outside the members that are set or removed stays, in order. Only a removal may take commas and spaces along. */
const expectRestKept = (text: string, edited: string, edits: ReadonlyArray<Edit>) => {
  if (edits.length === 0) return expect(edited).toBe(text);
  const kept = text.split("");
  for (const { op, path } of edits.filter(({ op }) => op !== "insert")) {
    const root = { start: 0, value: outlineOf(text) };
    const member = path.reduce<typeof root | undefined>((at, key) => at && memberOf(at.value, key), root);
    if (member) kept.fill("", op === "set" ? member.value.start : member.start, member.value.end);
  }
  const rest = edits.some(({ op }) => op === "remove") ? kept.join("").replace(/[\s,]/g, "") : kept.join("");
  const found = edited.split("").reduce((at, letter) => at + Number(rest[at] === letter), 0);
  expect(rest.slice(found), "what is missing of the old text").toBe("");
};

describe("config", () => {
  fuzz("JSON5 is read as the json5 library reads it, however the lines end", {
    inputs: mutatedText(asJson5(data)),
    start: () => (text) => {
      const [ours, theirs] = [parseJson5("f", text), Either.try(() => JSON5.parse(text))];
      const windows = parseJson5("f", onWindows(text));
      expect(windows._tag).toBe(ours._tag);
      if (Either.isLeft(ours)) {
        expect(Either.isLeft(theirs) || ours.left.message.includes("written twice")).toBe(true);
        return expect(ours.left.location.line).toBeLessThanOrEqual(text.split(/\r\n?|\n/).length);
      }
      const other = Either.getOrThrow(windows);
      expectSame(ours.right.value, Either.getOrThrow(theirs));
      expectSame(other.value, ours.right.value);
      for (const path of pathsIn(other.value)) expect(other.locate(path)).toEqual(ours.right.locate(path));
    },
  });

  fuzz("references are filled once, and escaped text reads back as it was", {
    inputs: references,
    start: () => (text) => {
      expect(fillText(escapeText(text), env)).toBe(text);
      expect(fillText(`\${NESTED} ${text}`, env)).toBe(`\${KEY} ${fillText(text, env)}`);
    },
  });

  const written = dataOf(fc.oneof(texts, references));
  fuzz("an edit reads back, keeps the rest of the text, and writes no secret", {
    inputs: fc.tuple(configsOf(written), spellings, changes(dataOf(fc.oneof(texts, references, oneOf(SECRET))))),
    start:
      () =>
      ([config, spell, change]) => {
        const text = spell(config);
        const before = fillReferences(config, env).value;
        const after = change(before);
        const plan = planEdits(config, before, after, env);
        if (Either.isLeft(plan)) return expect(JSON.stringify(plan.left)).not.toContain(SECRET);
        const edited = editJson5(text, plan.right);
        expectSame(fillReferences(JSON5.parse(edited), env).value, after);
        if (JSON.stringify(before).includes(SECRET)) expect(edited).not.toContain(SECRET);
        expectRestKept(text, edited, plan.right);
      },
  });

  fuzz("masking hides a secret under any keys, changes nothing the second time, and is undone exactly", {
    inputs: fc.tuple(
      configsOf(written),
      fc.array(keys, { maxLength: 2 }),
      oneOf("token", "apiKey", "PASSWORD"),
      oneOf<unknown>(SECRET, [SECRET], { a: SECRET }, `\${KEY}${SECRET}`),
    ),
    start:
      () =>
      ([rest, path, name, secret]) => {
        const config = setIn(rest, ["in", ...path, name], secret);
        const shown = maskSecrets(config, [], String);
        expect(JSON.stringify(shown)).not.toContain(SECRET);
        expectSame(maskSecrets(shown, [], String), shown);
        const restored = restoreSecrets({ ...(shown as object), added: 1 }, shown, config);
        expectSame(Either.getOrThrow(restored), { ...(config as object), added: 1 });
      },
  });

  const FILES = ["chela.json5", "a.json5", "b.json5"];
  const includes = oneOf<unknown>(...FILES, FILES.slice(1), "a.json5", "none", ".", "\0", 1);
  const settings = mutatedData(shapedLike(Settings.ast, fc.oneof(texts, oneOf("${UNSET}"))));
  const withSecret = fc
    .tuple(settings, oneOf(["gateway", "auth", "token"], ["gateway", "port"], ["plugins"]), oneOf(SECRET, "${KEY}"))
    .map(([config, path, secret]) => setIn(config, path, secret));
  const file = fc
    .tuple(fc.oneof(settings, settings, withSecret, configsOf(data)), fc.option(includes, { freq: 2 }))
    .map(([config, $include]) => ($include ? { ...(config as object), $include } : config));
  fuzz("files and their includes are understood, or refused with a code and no secret", {
    cost: 4,
    inputs: fc.tuple(fc.oneof(asJson5(file), asJson5(file), mutatedText(asJson5(file))), asJson5(file), asJson5(data)),
    start: () => {
      const dir = scratch();
      const options = { config: join(dir, FILES[0]), env: { ...env, HOME: dir } };
      const environment = Effect.runSync(Effect.provide(Environment, environmentLayer(options)));
      return (contents) => {
        for (const [index, name] of FILES.entries()) writeFileSync(join(dir, name), contents[index]);
        const read = Effect.flatMap(ConfigSource, (source) => source.read).pipe(
          Effect.flatMap((document) => understand(document, environment)),
          Effect.provide(configSourceLayer(options)),
        );
        const problems = Either.match(Effect.runSync(Effect.either(read)), {
          onLeft: (error) => [error],
          onRight: ({ value, settings, unenforceable, warnings, ignoredKeys }) => {
            expectPlain([value, settings, ignoredKeys()]);
            return [...unenforceable, ...warnings];
          },
        });
        for (const problem of problems) {
          expectProblem(problem);
          expect(problem.message + problem.fix).not.toContain(SECRET);
        }
      };
    },
  });
});
