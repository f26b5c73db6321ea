import { readFileSync, statSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import * as Either from "effect/Either";
import JSON5 from "json5";
import { formatPath, nestsDeeperThan, type Path } from "../../domain/data.js";
import type { Location } from "../../domain/diagnostics/diagnostic.js";
import { MAX_DEPTH } from "./limits.js";
import { countWrittenKeys, hasOnlyComments, type Member, type Outline, offsetOf, outlineOf } from "./outline.js";

export interface Json5Document {
  /** The file as it is, with its byte order mark if it has one. */
  readonly text: string;
  readonly value: unknown;
  /** Where a key or element is written, else its nearest ancestor that is. */
  readonly locate: (path: Path) => Location;
}

export interface Json5Fault {
  readonly kind: "missing" | "unreadable" | "too-large" | "syntax";
  /** A sentence without the file's name or position. It shows no value, since the file may hold secrets. */
  readonly message: string;
  readonly location: Location;
  /** The file's text, for a fault of syntax. */
  readonly text?: string;
}

const utf8 = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

/** The lines are found once, since a file may have as many places to name as it has keys. */
const locator = (file: string, text: string): ((offset: number) => Location) => {
  let starts: number[] | undefined;
  return (offset) => {
    starts ??= [text.startsWith("\uFEFF") ? 1 : 0].concat(
      Array.from(text.matchAll(/\r(?!\n)|\n/g), ({ index }) => index + 1),
    );
    let [line, beyond] = [0, starts.length];
    while (line + 1 < beyond) {
      const middle = (line + beyond) >> 1;
      if ((starts[middle] as number) <= offset) line = middle;
      else beyond = middle;
    }
    return { file, line: line + 1, column: Math.max(offset - (starts[line] as number), 0) + 1 };
  };
};

/** Most files are plain JSON, which the engine reads some 50 times faster. */
const parse = (text: string): unknown => {
  try {
    return JSON.parse(text);
  } catch {
    return JSON5.parse(text);
  }
};

const HINTS: ReadonlyArray<readonly [RegExp, string]> = [
  [/[\u2018\u2019\u201c\u201d]/, "Quotes must be straight."],
  [/`/, "Backticks are not quotes, and a Markdown fence must go."],
  [/#/, "A comment starts with //."],
];

const explain = (text: string, error: unknown): { message: string; offset: number } => {
  const { message, lineNumber, columnNumber } = error as Error & { lineNumber: number; columnNumber: number };
  if (message.includes("end of input")) {
    if (hasOnlyComments(text)) return { message: "The file is empty, or holds only comments.", offset: 0 };
    return {
      message: "The file is cut short: a bracket, string or comment is never closed.",
      offset: text.trimEnd().length,
    };
  }
  // The parser counts lines by LF alone, and puts a bad LF at column 0 of the next one.
  const offset = text.split("\n", lineNumber - 1).reduce((sum, line) => sum + line.length + 1, columnNumber - 1);
  const found = text.charAt(offset);
  if (found === "\n" || found === "\r") return { message: "The line ends inside a string or other value.", offset };
  const hint = HINTS.find(([pattern]) => pattern.test(found))?.[1] ?? "A comma, quote or bracket may be missing.";
  return { message: `Unexpected character ${JSON.stringify(found)}. ${hint}`, offset };
};

const countKeys = (value: unknown): number => {
  if (typeof value !== "object" || value === null) return 0;
  const children = Object.values(value);
  return children.reduce<number>((sum, child) => sum + countKeys(child), Array.isArray(value) ? 0 : children.length);
};

/** A key written twice with different values. `"//"` is exempt: it is how JSON files carry comments. */
const findClash = (text: string, outline: Outline): readonly [Member, Member] | undefined => {
  const written = ({ value }: Member) => JSON5.parse(text.slice(value.start, value.end));
  const seen = new Map<string | number, Member>();
  for (const member of outline.members) {
    const first = seen.get(member.key);
    if (first && member.key !== "//" && !isDeepStrictEqual(written(first), written(member))) return [first, member];
    seen.set(member.key, member);
    const inner = findClash(text, member.value);
    if (inner) return inner;
  }
  return undefined;
};

/** `file` is only a label for locations. */
export const parseJson5 = (file: string, text: string): Either.Either<Json5Document, Json5Fault> => {
  const locationAt = locator(file, text);
  const fault = (message: string, offset?: number) =>
    Either.left<Json5Fault>({
      kind: "syntax",
      message,
      location: offset === undefined ? { file } : locationAt(offset),
      text,
    });
  const tooDeep = () => fault(`Objects and arrays nest more than ${MAX_DEPTH} deep.`);

  let value: unknown;
  try {
    value = parse(text);
  } catch (error) {
    const { message, offset } = explain(text, error);
    return fault(message, offset);
  }
  if (nestsDeeperThan(value, MAX_DEPTH)) return tooDeep();

  let outline: Outline | undefined;
  if (countWrittenKeys(text) !== countKeys(value)) {
    // A value that a repeated key replaced was not measured above, and may be too deep to walk.
    const clash = Either.try(() => findClash(text, outlineOf(text)));
    if (Either.isLeft(clash)) return tooDeep();
    if (clash.right) {
      const [first, second] = clash.right;
      const { line } = locationAt(first.start);
      return fault(
        `The key ${formatPath([second.key])} is written twice with different values, here and on line ${line}.`,
        second.start,
      );
    }
  }
  const locate = (path: Path) => {
    outline ??= outlineOf(text);
    return locationAt(offsetOf(outline, path));
  };
  return Either.right({ text, value, locate });
};

export const readJson5File = (
  file: string,
  limits: { readonly maxBytes: number },
): Either.Either<Json5Document, Json5Fault> => {
  const fault = (kind: Json5Fault["kind"], message: string) =>
    Either.left<Json5Fault>({ kind, message, location: { file } });
  const missing = () => fault("missing", "The file does not exist.");
  const notUtf8 = () => fault("unreadable", "The file is not UTF-8 text. It may be UTF-16 or a Windows code page.");

  let text: string;
  try {
    // Looked at before it is opened, since opening a pipe would block.
    const stats = statSync(file, { throwIfNoEntry: false });
    if (!stats) return missing();
    if (!stats.isFile()) {
      return fault("unreadable", `This is ${stats.isDirectory() ? "a folder" : "a pipe or device"}, not a file.`);
    }
    if (stats.size > limits.maxBytes) {
      return fault("too-large", `The file has ${stats.size} bytes, and the limit is ${limits.maxBytes}.`);
    }
    text = utf8.decode(readFileSync(file));
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === "ENOTDIR") return missing();
    if (code === "ERR_ENCODING_INVALID_ENCODED_DATA") return notUtf8();
    return fault("unreadable", `The file cannot be read: ${code === "EACCES" ? "permission is denied" : code}.`);
  }
  // ASCII saved as UTF-16 with no byte order mark is valid UTF-8, full of NULs.
  return Either.orElse(parseJson5(file, text), (syntax) => (text.includes("\0") ? notUtf8() : Either.left(syntax)));
};
