import { regionAt } from "../../../../../domain/messaging/code-regions.js";
import { type MarkdownAnnotationSpan, type MarkdownIR, mergeStyles, withHidden } from "./ir.js";

const ROLE = "(assistant|developer|system|user)";
const STAMP = "\\[[^\\]\\n]{1,160}\\]";

const HEADERS = Object.entries({
  role_timestamp_bracket: `${ROLE}[ \\t]{0,8}${STAMP}`,
  timestamp_role_colon: `${STAMP}[ \\t]{0,8}${ROLE}:`,
  angle_role_header: `<${ROLE}(?:[ \\t][^>\\n]{0,160})?>`,
}).map(([kind, header]) => ({ kind, pattern: new RegExp(`^([ \\t]*(?:(?:•|\\d{1,9}\\.) )?)${header}`, "gim") }));

/** Marks lines, outside code, that a reader could take for the start of someone else's turn. */
export const annotateRoleHeaders = (ir: MarkdownIR): MarkdownIR => {
  const code = mergeStyles(ir.styles.flatMap((span) => (span.style.startsWith("code") ? { ...span, style: "" } : [])));
  const annotations = HEADERS.flatMap(({ kind, pattern }) =>
    [...ir.text.matchAll(pattern)].map(
      ({ 0: found, 1: lead = "", 2: role = "", index }): MarkdownAnnotationSpan => ({
        start: index + lead.length,
        end: index + found.length,
        type: "assistant_transcript_role",
        kind,
        role: role.toLowerCase(),
      }),
    ),
  )
    .filter(({ start }) => !regionAt(code, start))
    .sort((a, b) => a.start - b.start);
  return annotations.length > 0 ? withHidden({ ...ir, annotations }, "htmlTags", ir.htmlTags) : ir;
};
