import { type Edit, editIR, type MarkdownIR } from "./ir.js";
import { addressesOf, applyProfile, type FormatCapabilityProfile } from "./profile.js";
import { annotateRoleHeaders } from "./role-headers.js";
import { markdownToIR } from "./to-ir.js";

interface StripMarkdownOptions {
  assistantTranscriptRoleHeaders?: boolean;
  assistantTranscriptRolePrefix?: string;
  linkStyle?: "label" | "label-and-url";
  /** `speech` also drops bullets and decoration, which a voice would read out. */
  mode?: "plain-text" | "speech";
  stripHtml?: boolean;
}

/** The tags go, and with `script` and `style` also what is between them. */
const htmlRemovals = ({ text, htmlTags = [] }: MarkdownIR): Edit[] => {
  const edits: Edit[] = [];
  let raw: { start: number; name: string } | undefined;
  for (const { start, end, name, closing } of htmlTags) {
    if (raw && !(closing && name === raw.name)) continue;
    if (!closing && ["script", "style"].includes(name)) raw = { start, name };
    else {
      edits.push({ start: raw?.start ?? start, end, text: ["br", "p", "div", "li"].includes(name) ? "\n" : "" });
      raw = undefined;
    }
  }
  return raw ? [...edits, { start: raw.start, end: text.length, text: "" }] : edits;
};

const forSpeech = (text: string): string =>
  text
    .split("\n")
    .map((line) =>
      /[\p{L}\p{N}]/u.test(line)
        ? line
            .replace(/^\s*• /, "")
            .replace(/([!?])\1+/g, "$1")
            .replace(/[-=*_~#─]{3,}/g, " ")
            .trim()
        : "",
    )
    .join("\n")
    .replace(/\n{3,}/g, "\n\n");

/** Markdown as plain text. Tables become bullets, and a link's address follows its label. */
export const stripMarkdown = (
  markdown: string,
  options: StripMarkdownOptions = {},
  profile?: FormatCapabilityProfile,
): string => {
  const parsed = markdownToIR(markdown, {
    linkify: false,
    autolink: false,
    tableMode: "bullets",
    horizontalRuleText: "",
    preserveSourceBlockSpacing: true,
    enableHtmlUnderline: profile && profile.constructs.underline !== "native",
    enableTaskLists: profile !== undefined,
  });
  const shown = applyProfile(
    options.stripHtml ? editIR(parsed, htmlRemovals(parsed)) : parsed,
    profile && {
      ...profile,
      constructs: { ...profile.constructs, linkLabel: "native", codeInline: "native", codeBlock: "native" },
    },
  );
  const linkStyle = options.linkStyle ?? (profile?.constructs.linkLabel === "strip" ? "label" : "label-and-url");
  const ir = linkStyle === "label" ? shown : editIR(shown, addressesOf(shown));
  // Code looks like any other text from here on, so a header in it is marked too.
  const headers = options.assistantTranscriptRoleHeaders ? annotateRoleHeaders({ ...ir, styles: [] }).annotations : [];
  const prefix = options.assistantTranscriptRolePrefix ?? "[assistant-authored transcript] ";
  const { text } = editIR(
    ir,
    (headers ?? []).map(({ start }) => ({ start, end: start, text: prefix })),
  );
  return (options.mode === "speech" ? forSpeech(text) : text).trim();
};
