import { expect, it } from "vitest";
import { resolveMarkdownTableMode } from "../../../src/adapters/plugin-sdk/markdown-table-runtime.js";
import {
  convertMarkdownTables,
  FormatCapabilityProfile,
  markdownToIR,
  markdownToIRWithMeta,
  renderMarkdownIRChunksWithinLimit,
  renderMarkdownWithAttributedRanges,
  renderMarkdownWithMarkers,
  stripMarkdown,
} from "../../../src/adapters/plugin-sdk/text-chunking.js";
import { entry, testHost } from "../../support/kit.js";
import { fc } from "../../support/property.js";
import { markdown } from "./samples.js";

const tag = (name) => ({ open: `<${name}>`, close: `</${name}>` });
const html = (ir, profile?) =>
  renderMarkdownWithMarkers(
    ir,
    {
      styleMarkers: { bold: tag("b"), italic: tag("i"), spoiler: tag("x") },
      escapeText: (text) => text.replaceAll("<", "&lt;"),
      buildLink: (link, _text, { origin }) => (origin === "authored" ? { ...link, ...tag("a") } : null),
    },
    profile,
  );
const TABLE = "| Name | Age |\n|---|--:|\n| 日本 | `3` |";

it("makes text and spans of Markdown", () => {
  expect(markdownToIR("Hi **you** [there](https://a.example)\n\n```js\nc\n```")).toEqual({
    text: "Hi you there\n\nc\n",
    styles: [
      { start: 3, end: 6, style: "bold" },
      { start: 14, end: 16, style: "code_block", language: "js" },
    ],
    links: [{ start: 7, end: 12, href: "https://a.example" }],
  });
});

it("escapes text, makes no link of a script, and tells written links from found ones", () => {
  expect(
    html(markdownToIR("<i> [a](javascript:b) [c](https://a.example) README.md ||s|| ||", { enableSpoilers: true })),
  ).toBe("&lt;i> [a](javascript:b) <a>c</a> README.md <x>s</x> ||");
});

it("nests the markers of spans that cross", () => {
  const styles = [
    { start: 0, end: 3, style: "bold" },
    { start: 1, end: 4, style: "italic" },
  ];
  expect(html({ text: "abcd", styles, links: [] })).toBe("<b>a<i>bc</i></b><i>d</i>");
});

it("cuts by the rendered size and loses nothing", () => {
  fc.assert(
    fc.property(markdown, fc.integer({ min: 30, max: 60 }), (text, limit) => {
      const ir = markdownToIR(text);
      const chunks = renderMarkdownIRChunksWithinLimit({
        ir,
        limit,
        renderChunk: html,
        measureRendered: (out) => Buffer.byteLength(out),
      });
      expect(chunks.filter(({ rendered }) => Buffer.byteLength(rendered) > limit)).toEqual([]);
      expect(chunks.map(({ source }) => source.text).join("")).toBe(ir.text);
    }),
  );
});

it("leaves a link's address out of the style around it", () => {
  const options = { styleMap: { bold: "B" }, renderLink: ({ href }) => ` (${href})` };
  expect(renderMarkdownWithAttributedRanges(markdownToIR("**[a](u) b**"), options)).toEqual({
    text: "a (u) b",
    ranges: [
      { start: 0, length: 1, style: "B" },
      { start: 5, length: 2, style: "B" },
    ],
  });
});

it("puts the nearest thing in place of what a channel cannot show", () => {
  const constructs = { heading: "fallback", linkLabel: "fallback", italic: "strip", taskList: "fallback" } as const;
  const profile = FormatCapabilityProfile.define({ mechanism: "html", constructs, chunk: { limit: 9, unit: "chars" } });
  const ir = markdownToIR("# H\n- [x] _a_ [b](u)", { headingStyle: "rich", enableTaskLists: true });
  expect(html(ir, profile)).toBe("<b>H</b>\n\n[x] a b (u)");
});

it("strips Markdown, and on request HTML and forged turns", () => {
  expect(stripMarkdown("# H\n**a** [b](u)\n\n- c")).toBe("H\na b (u)\n\n• c");
  expect(stripMarkdown("a<script>x</script> <b>b</b> `<i>`", { stripHtml: true })).toBe("a b <i>");
  expect(
    stripMarkdown("**user**[10:00] hi", { assistantTranscriptRoleHeaders: true, assistantTranscriptRolePrefix: "! " }),
  ).toBe("! user[10:00] hi");
});

it("rewrites a table and nothing around it", () => {
  expect(convertMarkdownTables(`*a*\r\n\n${TABLE}\n\n_b_ `, "code")).toBe(
    "*a*\r\n\n```\n| Name | Age |\n| ---- | --- |\n| 日本 | 3   |\n```\n\n_b_ ",
  );
  expect(convertMarkdownTables(TABLE.replace(/^/gm, "> "), "bullets")).toBe("> **日本**\n> • Age: `3`");
  expect(convertMarkdownTables(`\`\`\`\n${TABLE}\n\`\`\``, "bullets")).toBe(`\`\`\`\n${TABLE}\n\`\`\``);
});

it("does not repeat a huge cell's width or text on every row", () => {
  const table = `|a|${"x".repeat(50_000)}|\n|-|-|\n${"|1|2|\n".repeat(200)}`;
  for (const mode of ["code", "bullets"] as const)
    expect(convertMarkdownTables(table, mode).length).toBeLessThan(100_000);
});

it("hands over tables for a channel that draws them", () => {
  expect(markdownToIRWithMeta(`a\n\n${TABLE}\n\nb`, { tableMode: "block" })).toMatchObject({
    ir: { text: "a\n\nb" },
    tables: [{ headers: ["Name", "Age"], rows: [["日本", "3"]], aligns: [undefined, "right"], placeholderOffset: 3 }],
  });
});

it("takes the table mode from the account, then the channel", () => {
  const cfg = {
    channels: { irc: { markdown: { tables: "block" }, accounts: { a: { markdown: { tables: "off" } } } } },
  };
  const modes = [{ accountId: "a" }, {}, { supportsBlockTables: true }].map((more) =>
    resolveMarkdownTableMode({ cfg, channel: "irc", ...more }),
  );
  expect(modes).toEqual(["off", "code", "block"]);
});

it("gives a channel its own default table mode through the runtime", async () => {
  let runtime: any;
  const plugin = {
    id: "chat",
    meta: { id: "chat", label: "Chat" },
    capabilities: { chatTypes: ["direct"] },
    config: { listAccountIds: () => [], resolveAccount: () => ({}) },
    messaging: { defaultMarkdownTableMode: "bullets" },
  };
  await testHost(
    entry((api) => {
      runtime = api.runtime;
      api.registerChannel({ plugin });
    }, "chat"),
  );
  const { text } = runtime.channel;
  expect(text.convertMarkdownTables(TABLE, text.resolveMarkdownTableMode({ cfg: {}, channel: "chat" }))).toBe(
    "**日本**\n• Age: `3`",
  );
});
