import { Type } from "typebox";
import { describe, expect, it } from "vitest";
import { asJson, issuesIn, readDraft, typed } from "../../src/adapters/ui/page/form/draft.js";
import { fieldOf } from "../../src/adapters/ui/page/form/fields.js";
import { setIn } from "../../src/domain/data.js";
import { fc } from "../support/property.js";

const field = (schema, value?, more = {}): any => fieldOf({ schema, ...more }, schema, ["key"], value);
const values = (schema) => field(schema).choices.map(({ value }) => value);
const json = fc.jsonValue().map((value) => JSON.parse(JSON.stringify(value)));
const secretRef = { type: "object", properties: { source: { enum: ["env"] }, id: { type: "string" } } };

describe("a schema's fields", () => {
  it("offers a choice however one is spelt", () => {
    expect(values(Type.Union([Type.Literal("a"), Type.Literal(2)]))).toEqual(["a", 2]);
    expect(values({ type: "string", enum: ["a", "b"] })).toEqual(["a", "b"]);
    expect(values({ type: "boolean", nullable: true })).toEqual([true, false, null]);
    expect(values({ anyOf: [{ type: "boolean" }, { const: "auto" }] })).toEqual([true, false, "auto"]);
    expect(field({ oneOf: [{ const: 1, title: "One" }] }).choices).toEqual([{ value: 1, label: "One" }]);
  });

  it.each([
    [{ type: "integer" }, undefined, "number"],
    [{ type: ["null", "string"] }, undefined, "text"],
    [{ type: ["null", "string"] }, null, "json"],
    [{ anyOf: [secretRef, { type: "string" }] }, undefined, "text"],
    [{ anyOf: [secretRef, { type: "string" }] }, { source: "env", id: "A" }, "object"],
    [{ type: ["string", "object"] }, { source: "env", id: "A" }, "json"],
    [{ anyOf: [secretRef, { ...secretRef }] }, undefined, "json"],
    [{ ...secretRef, oneOf: [{ required: ["id"] }, { required: ["source"] }] }, undefined, "object"],
    [Type.Record(Type.String(), Type.Number()), undefined, "object"],
    [Type.Array(Type.String()), [], "list"],
    [Type.Tuple([Type.String()]), undefined, "json"],
    [{ type: "number" }, "3", "json"],
    [{ enum: ["a"] }, "b", "json"],
    [{ $ref: "https://elsewhere.example/schema" }, undefined, "json"],
    [{ $ref: "#" }, undefined, "json"],
    [{ $ref: "#/$defs/a~1b", $defs: { "a/b": { type: "string" } } }, undefined, "text"],
  ])("shows %j holding %j as %s", (schema, value, kind) => expect(field(schema, value).kind).toBe(kind));

  it("joins allOf, and follows a schema into itself", () => {
    const schema = { allOf: [secretRef, { properties: { next: { $ref: "#" } }, required: ["id"] }] };
    const { members } = field(schema);
    expect(members.map(({ key, isRequired }) => [key, isRequired])).toEqual([
      ["source", false],
      ["id", true],
      ["next", false],
    ]);
    expect(fieldOf({ schema }, members[2].schema, ["next"])).toMatchObject({ kind: "object", members });
  });

  it("takes its words from the hints, then the schema, then the key", () => {
    const schema = { type: "integer", title: "Title", description: "About", default: 5, minimum: 1 };
    expect(field(schema)).toMatchObject({
      label: "Title",
      help: "About",
      placeholder: "Default: 5",
      limits: "at least 1",
    });
    expect(field({ title: { not: "text" } }).label).toBe("key");
    const hints = {
      "accounts.*.pins[].pin": { label: "PIN", help: "Four digits", sensitive: true, advanced: true, order: 2 },
    };
    expect(fieldOf({ schema, hints }, schema, ["accounts", "work", "pins", 0, "pin"])).toMatchObject({
      label: "PIN",
      help: "Four digits",
      isSecret: true,
      isAdvanced: true,
      order: 2,
    });
  });

  it("gives a field, labelled with text, for anything at all", () => {
    const keyword = fc.constantFrom(
      ..."type enum const anyOf allOf $ref properties items required title default".split(" "),
    );
    const { schema } = fc.letrec((tie) => ({
      schema: fc.oneof(
        { maxDepth: 4 },
        fc.oneof(json, fc.constantFrom("#", "#/items", "#/%", "string", "object", "array")),
        fc.dictionary(keyword, tie("schema"), { maxKeys: 4 }),
        fc.array(tie("schema"), { maxLength: 3 }),
      ),
    }));
    fc.assert(
      fc.property(schema, json, json, (schema, value, hints) => {
        const { label, help = "", placeholder = "", choices = [] } = field(schema, value, { hints });
        for (const text of [label, help, placeholder, ...choices.map(({ label }) => label)])
          expect(text).toBeTypeOf("string");
      }),
    );
  });
});

describe("a draft", () => {
  it("gives back what it was opened on, also by way of the JSON box", () =>
    fc.assert(
      fc.property(json, (value) => {
        expect(readDraft(value, value)).toEqual({ value, issues: [] });
        expect(readDraft(typed("json", asJson(value).text), value)).toEqual({ value, issues: [] });
      }),
    ));

  it("keeps unknown keys, and takes __proto__ for one", () => {
    const initial = JSON.parse('{"unknown":{},"__proto__":{"a":1}}');
    const { value } = readDraft(setIn(initial, ["__proto__", "b"], typed("number", "2")), initial);
    expect(JSON.stringify(value)).toBe('{"unknown":{},"__proto__":{"a":1,"b":2}}');
  });

  it("leaves out a blank field, and an object that only held it", () => {
    const draft = {
      made: { text: typed("text", "") },
      there: { n: typed("number", " ") },
      key: typed("text", "", "mask"),
    };
    expect(readDraft(draft, { there: { n: 1 } }).value).toEqual({ there: {}, key: "mask" });
  });

  it("says what cannot be read, and where", () => {
    const draft = {
      n: typed("number", "0x10"),
      big: typed("number", "1e999"),
      list: [typed("json", "{"), typed("text", "")],
    };
    expect(readDraft(draft, {}).issues.map(({ path }) => path)).toEqual([["n"], ["big"], ["list", 0], ["list", 1]]);
  });

  it("finds the well-formed complaints in a refusal", () => {
    const issue = { path: ["a", 0], message: "is required" };
    expect(issuesIn({ details: { issues: [issue, { path: "a" }, null] } })).toEqual([issue]);
    expect(issuesIn(new Error("no"))).toEqual([]);
  });
});
