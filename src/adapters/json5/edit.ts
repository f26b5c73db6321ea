import type { Edit } from "../../domain/config/config-changes.js";
import { childrenOf, type Path, setIn } from "../../domain/data.js";
import { COMMENT, hasOnlyComments, type Member, memberOf, type Outline, outlineOf } from "./outline.js";

/** The habits of a file, which new text follows. A file that is plain JSON stays so. */
interface Style {
  readonly eol: string;
  /** One level of indentation. Nothing in a file that is written on one line. */
  readonly step: string | undefined;
  readonly bareKeys: boolean;
  readonly singleQuotes: boolean;
  readonly trailingCommas: boolean;
}

/** Prints a value: on one line, or on several under `indent`. */
type Printer = (indent: string | undefined) => string;

const REST_OF_LINE = new RegExp(String.raw`^(?:[ \t]|${COMMENT})*?(?=[\r\n\u2028\u2029])`);

const eolOf = (text: string): string => /\r\n?|\n/.exec(text)?.[0] ?? "\n";

/** Each of these ends a `//` comment, so none may be taken for a space. */
const LINE_ENDS = "\n\r\u2028\u2029";

const lineStart = (text: string, at: number): number => {
  let start = at;
  while (start > 0 && !LINE_ENDS.includes(text.charAt(start - 1))) start--;
  return start;
};

const indentAt = (text: string, at: number): string => /^[ \t]*/.exec(text.slice(lineStart(text, at), at))?.[0] ?? "";

const spansLines = (text: string, { start, end }: Outline): boolean => /[\r\n]/.test(text.slice(start, end));

const splice = (text: string, start: number, end: number, insertion = ""): string =>
  text.slice(0, start) + insertion + text.slice(end);

const styleOf = (text: string, root: Outline): Style => {
  const quotes = ({ start, members }: Outline): string[] =>
    /["']/.test(text.charAt(start)) ? [text.charAt(start)] : members.flatMap((member) => quotes(member.value));
  const [first] = root.members;
  const indent = root.members.map((member) => indentAt(text, member.start)).find(Boolean) ?? "  ";
  return {
    eol: eolOf(text),
    step: !first || spansLines(text, root) ? indent : undefined,
    bareKeys: first !== undefined && !/["']/.test(text.charAt(first.start)),
    singleQuotes: quotes(root)[0] === "'",
    trailingCommas: root.members.at(-1)?.comma !== undefined,
  };
};

const printString = (value: string, style: Style): string => {
  const json = JSON.stringify(value).replaceAll("\u2028", "\\u2028").replaceAll("\u2029", "\\u2029");
  if (!style.singleQuotes) return json;
  return `'${json.slice(1, -1).replace(/\\.|'/g, (part) => (part === '\\"' ? '"' : part === "'" ? "\\'" : part))}'`;
};

const printKey = (key: string | number, style: Style): string =>
  typeof key === "number" ? "" : `${style.bareKeys && /^[a-z_$][\w$]*$/i.test(key) ? key : printString(key, style)}: `;

const print = (value: unknown, style: Style, indent: string | undefined): string => {
  if (typeof value === "string") return printString(value, style);
  if (typeof value !== "object" || value === null) return String(value);
  const [open, close] = Array.isArray(value) ? "[]" : "{}";
  const inner = indent === undefined ? undefined : indent + (style.step ?? "  ");
  const members = childrenOf(value).map(([key, child]) => printKey(key, style) + print(child, style, inner));
  if (members.length === 0) return `${open}${close}`;
  if (inner === undefined) return open === "[" ? `[${members.join(", ")}]` : `{ ${members.join(", ")} }`;
  const lines = members.map((member) => style.eol + inner + member).join(",");
  return `${open}${lines}${style.trailingCommas ? "," : ""}${style.eol}${indent}${close}`;
};

/** The new member gets a line of its own where its neighbour ends one, after that line's comments. */
const insertMember = (text: string, parent: Outline, index: number, member: Printer, style: Style): string => {
  const previous = parent.members[index - 1];
  const following = parent.members[index];
  const anchor = previous ? (previous.comma ?? previous.value.end - 1) + 1 : parent.start + 1;
  const lead = previous && previous.comma === undefined ? "," : "";
  const tail = following || previous?.comma !== undefined ? "," : "";
  const outer = indentAt(text, parent.start);

  const rest = REST_OF_LINE.exec(text.slice(anchor))?.[0];
  if (rest !== undefined) {
    const neighbour = following ?? previous;
    const indent = neighbour ? indentAt(text, neighbour.start) : outer + (style.step ?? "");
    const comma = !neighbour && style.trailingCommas ? "," : tail;
    return splice(text, anchor, anchor + rest.length, lead + rest + style.eol + indent + member(indent) + comma);
  }
  if (previous) return splice(text, anchor, anchor, `${lead} ${member(undefined)}${tail}`);
  if (following) return splice(text, anchor, anchor, `${member(undefined)}, `);
  if (style.step === undefined || text[parent.start] === "[") return splice(text, anchor, anchor, member(undefined));
  const indent = outer + style.step;
  const line = indent + member(indent) + (style.trailingCommas ? "," : "");
  return splice(text, anchor, anchor, style.eol + line + style.eol + outer);
};

/** Comments around the member stay, since there is no telling what they are about. */
const removeMember = (text: string, parent: Outline, member: Member): string => {
  const { start, comma, value } = member;
  const withoutComma = comma === undefined ? text : splice(text, comma, comma + 1);
  const left = text.slice(lineStart(text, start), start);
  const [right = "", spaces = "", eol] = /^([ \t]*)(\r\n?|\n)?/.exec(withoutComma.slice(value.end)) ?? [];
  const leftSpaces = left.length - left.trimEnd().length;
  const removed =
    eol && left.trim() === ""
      ? splice(withoutComma, start - left.length, value.end + right.length)
      : left.trim() !== "" && (eol || comma === undefined)
        ? splice(withoutComma, start - leftSpaces, value.end)
        : splice(withoutComma, start, value.end + spaces.length);
  const dangling = comma === undefined ? parent.members.at(-2)?.comma : undefined;
  return dangling === undefined ? removed : splice(removed, dangling, dangling + 1);
};

/** The deepest value along `path` that is written, and the part of the path that is not. */
const descend = (outline: Outline, path: Path): readonly [Outline, Path] => {
  const member = memberOf(outline, path[0]);
  return member ? descend(member.value, path.slice(1)) : [outline, path];
};

/** A key may be written twice alike. Before an edit at or under it, the spare must go, lest it resurface or clash. */
const dropRepeats = (text: string, path: Path): readonly [string, Outline] => {
  const root = outlineOf(text);
  let parent = root;
  for (const key of path) {
    const member = memberOf(parent, key);
    if (!member) break;
    const spare = parent.members.find((other) => other.key === member.key && other !== member);
    if (spare) return dropRepeats(removeMember(text, parent, spare), path);
    parent = member.value;
  }
  return [text, root];
};

const apply = (current: string, edit: Edit, written: (path: Path) => string, style: Style): string => {
  const [text, root] = dropRepeats(current, edit.path);
  const [parent, absent] = descend(root, edit.path.slice(0, -1));
  const [key, ...below] = edit.path.slice(-1 - absent.length) as [string | number, ...Path];

  if (edit.op === "insert") {
    const element: Printer = (indent) => (edit.from ? written(edit.from) : print(edit.value, style, indent));
    return insertMember(text, parent, Number(key), element, style);
  }

  const member = memberOf(parent, key);
  if (edit.op === "remove") return member ? removeMember(text, parent, member) : text;
  if (member) {
    const indent = spansLines(text, parent) ? indentAt(text, member.start) : undefined;
    return splice(text, member.value.start, member.value.end, print(edit.value, style, indent));
  }
  const value = setIn(undefined, below, edit.value);
  const entry: Printer = (indent) => printKey(key, style) + print(value, style, indent);
  return insertMember(text, parent, parent.members.length, entry, style);
};

/** `text` is a JSON5 object, or holds no value at all. What the edits do not touch stays as it is, to the byte. */
export const editJson5 = (text: string, edits: ReadonlyArray<Edit>): string => {
  const eol = eolOf(text);
  const original = hasOnlyComments(text) ? `${text}${/^\uFEFF?$|[\r\n]$/.test(text) ? "" : eol}{}${eol}` : text;
  const root = outlineOf(original);
  const style = styleOf(original, root);
  const written = (path: Path) => {
    const [{ start, end }] = descend(root, path);
    return original.slice(start, end);
  };
  return edits.reduce((edited, edit) => apply(edited, edit, written, style), original);
};
