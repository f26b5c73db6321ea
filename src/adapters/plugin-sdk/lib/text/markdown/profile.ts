import { type Edit, editIR, type MarkdownIR, type MarkdownStyle, type MarkdownStyleSpan, withHidden } from "./ir.js";

const CONSTRUCTS = [
  "bold",
  "italic",
  "underline",
  "strikethrough",
  "spoiler",
  "codeInline",
  "codeBlock",
  "codeLanguage",
  "linkLabel",
  "heading",
  "bulletList",
  "orderedList",
  "taskList",
  "table",
  "blockquote",
  "image",
  "mention",
] as const;

type Construct = (typeof CONSTRUCTS)[number];
type Constructs = Record<Construct, "native" | "fallback" | "strip">;

/** What a channel can show. */
export interface FormatCapabilityProfile {
  mechanism: "markdown" | "html" | "ranges" | "blocks" | "plain";
  constructs: Constructs;
  chunk: { limit: number; unit: "chars" | "utf16" | "bytes"; hardCap?: number };
}

export const FormatCapabilityProfile = {
  /** What is not named is native. */
  define: (
    profile: Omit<FormatCapabilityProfile, "constructs"> & { constructs?: Partial<Constructs> },
  ): FormatCapabilityProfile => ({
    ...profile,
    constructs: {
      ...(Object.fromEntries(CONSTRUCTS.map((name) => [name, "native"])) as Constructs),
      ...profile.constructs,
    },
  }),
};

const constructOf = (style: MarkdownStyle): Construct =>
  style === "code" ? "codeInline" : style === "code_block" ? "codeBlock" : (style.split("_")[0] as Construct);

/** Writes each link's address after its label, unless the label is the address. */
export const addressesOf = ({ text, links }: MarkdownIR): Edit[] =>
  links
    .filter(({ start, end, href }) => ![href, href.replace(/^mailto:/, "")].includes(text.slice(start, end).trim()))
    .map(({ end, href }) => ({ start: end, end, text: ` (${href})` }));

/** Takes out what the channel cannot show, or puts the nearest thing in its place. */
export const applyProfile = (ir: MarkdownIR, profile?: FormatCapabilityProfile): MarkdownIR => {
  if (!profile) return ir;
  const { constructs } = profile;
  const styles = ir.styles.flatMap(({ language, ...span }): MarkdownStyleSpan[] => {
    const construct = constructOf(span.style);
    if (constructs[construct] === "native") {
      return [language && constructs.codeLanguage === "native" ? { ...span, language } : span];
    }
    const isBold = construct === "heading" && constructs.heading === "fallback" && constructs.bold === "native";
    return isBold ? [{ ...span, style: "bold" }] : [];
  });
  const markers = (ir.listItems ?? []).flatMap(({ kind, task, listMarker, taskMarker }) => [
    constructs[`${kind}List`] === "strip" || (task && constructs.taskList === "fallback") ? listMarker : undefined,
    constructs.taskList === "strip" ? taskMarker : undefined,
  ]);
  const links = constructs.linkLabel === "native" ? ir.links : [];
  return editIR(withHidden({ ...ir, styles, links }, "htmlTags", ir.htmlTags), [
    ...markers.flatMap((marker) => (marker ? { ...marker, text: "" } : [])),
    ...(constructs.linkLabel === "fallback" ? addressesOf(ir) : []),
  ]);
};
