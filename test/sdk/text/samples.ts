import * as fc from "effect/FastCheck";

export const pick = (...choices) => fc.constantFrom(...choices);

export const joined = (parts, glue = "", maxLength = 14) =>
  fc.array(Array.isArray(parts) ? pick(...parts) : parts, { maxLength, size: "max" }).map((list) => list.join(glue));

export const some = (fields) => fc.record(fields, { requiredKeys: [] });

export const prose = joined(
  ["a", "word", "longerword", " ", " ", "\n", "\n\n", "(", ")", "😀", "e\u0301", "日本"],
  "",
  30,
);

const inline = fc
  .array(
    pick(
      "a",
      "two words",
      "**b**",
      "_i_",
      "~~s~~",
      "`c<`",
      "[l](http://u.v)",
      "**x _y_**",
      "x.com",
      "||p||",
      "<u>u</u>",
      "😀",
    ),
    { minLength: 1, maxLength: 4 },
  )
  .map((parts) => parts.join(" "));

const block = fc
  .tuple(inline, inline)
  .chain(([a, b]) =>
    pick(
      a,
      `${a}\n${b}`,
      `## ${a}`,
      `> ${a}`,
      `- ${a}\n- ${b}`,
      `3. ${a}\n   - ${b}`,
      `- [x] ${a}`,
      "---",
      "```js\ncode here\n```",
      "| A | B |\n|:--|---|\n| 日本 | _z_ |\n| 1 | |",
    ),
  );

export const markdown = joined(block, "\n\n", 4);

const action = pick(
  { type: "command", command: "/a" },
  { type: "callback", value: "secret" },
  { type: "url", url: "https://a.example" },
  { type: "web-app", widgetId: "w" },
  { type: "approval", approvalId: "i", approvalKind: "exec", decision: "deny" },
  { type: "question", questionId: "q", optionValue: "o" },
  { type: "model-picker", version: 1, snapshotToken: "s", intent: "show-models", providerToken: "p" },
  { type: "command" },
);

export const control = fc.record(
  {
    label: pick("Yes", "A longer one", "No"),
    action,
    value: pick("v", "secret"),
    url: pick("u"),
    priority: fc.nat(2),
    disabled: fc.boolean(),
    style: pick("primary", "x"),
  },
  { requiredKeys: ["label"] },
);

export const chart = pick(
  { type: "chart", chartType: "pie", title: "P", segments: [{ label: "a", value: 1 }] },
  {
    type: "chart",
    chartType: "bar",
    title: "B",
    categories: ["a", "b"],
    series: [{ name: "s", values: [1, 0] }],
    xLabel: "x",
  },
);

export const table = pick({ type: "table", caption: "C", headers: ["h", "i"], rows: [["a\n b", 0]] });

export const presentation = fc.record({
  title: pick(undefined, " A title "),
  blocks: fc.array(
    fc.oneof(
      pick(
        { type: "text", text: "some text\nhere" },
        { type: "context", text: "c" },
        { type: "divider" },
        { type: "x" },
      ),
      fc.record({ type: pick("buttons"), buttons: fc.array(control, { maxLength: 5 }) }),
      fc.record({
        type: pick("select"),
        placeholder: pick(undefined, "Pick"),
        options: fc.array(control, { maxLength: 4 }),
      }),
      chart,
      table,
    ),
    { maxLength: 4 },
  ),
});

const small = fc.integer({ min: 1, max: 5 });

export const capabilities = some({
  ...Object.fromEntries(
    ["buttons", "selects", "context", "divider", "charts", "tables"].map((key) => [key, fc.boolean()]),
  ),
  limits: some({
    actions: some({
      maxActions: small,
      maxActionsPerRow: small,
      maxRows: small,
      maxLabelLength: small,
      maxValueBytes: small,
      supportsStyles: fc.boolean(),
      supportsDisabled: fc.boolean(),
    }),
    selects: some({ maxOptions: small, maxLabelLength: small }),
  }),
});
