/** A draft is the value that a form was opened on, with a `Typed` wherever the user has been. All else stays as it came. */
import { childrenOf, fromJson, getIn, type Issue, isRecord, type Path } from "../../../../domain/data.js";
import type { Field } from "./fields.js";

export class Typed {
  constructor(
    /** The control keeps its kind while it is typed in, whatever the text has come to mean. */
    readonly kind: "text" | "number" | "json" | "choice",
    readonly text: string,
    /** Nothing for a field that is left out. */
    readonly value?: unknown,
    /** What it goes back to when the text is deleted. */
    readonly blank?: unknown,
    readonly fault?: string,
  ) {}
}

const DECIMAL = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i;

export const typed = (kind: Typed["kind"], text: string, blank?: unknown): Typed => {
  if ((kind === "text" ? text : text.trim()) === "") return new Typed(kind, text, blank, blank);
  if (kind === "text") return new Typed(kind, text, text, blank);
  const isNumber = DECIMAL.test(text.trim()) && Number.isFinite(Number(text));
  const value = kind === "json" ? fromJson(text) : isNumber ? Number(text) : undefined;
  const fault = value === undefined ? `is not ${kind === "json" ? "JSON" : "a number"}` : undefined;
  return new Typed(kind, text, value, blank, fault);
};

export const asJson = (value: unknown): Typed => new Typed("json", JSON.stringify(value, null, 2) ?? "", value);

/** What a new item or key starts as. */
export const blankOf = ({ kind }: Field): unknown => (kind === "object" ? {} : kind === "list" ? [] : typed(kind, ""));

interface Reading {
  readonly value: unknown;
  readonly issues: ReadonlyArray<Issue>;
}

/** The value of a draft. An object that was made only to hold fields which are blank again is left out. */
export const readDraft = (draft: unknown, initial: unknown, at: Path = []): Reading => {
  const issues: Issue[] = [];
  const read = (part: unknown, path: Path): unknown => {
    if (part instanceof Typed) {
      const isGap = part.value === undefined && typeof path.at(-1) === "number";
      if (part.fault || isGap) issues.push({ path, message: part.fault ?? "is empty: fill it in, or remove it" });
      return part.value;
    }
    if (Array.isArray(part)) return part.map((item, index) => read(item, [...path, index]));
    if (!isRecord(part)) return part;
    const members = childrenOf(part).map(([key, child]) => [key, read(child, [...path, key])]);
    const kept = members.filter(([, value]) => value !== undefined);
    const isSpare = typeof path.at(-1) === "string" && getIn(initial, path) === undefined;
    return isSpare && kept.length === 0 && members.length > 0 ? undefined : Object.fromEntries(kept);
  };
  return { value: read(draft, at), issues };
};

/** The complaints in a refusal that say where they belong. */
export const issuesIn = (error: unknown): ReadonlyArray<Issue> =>
  childrenOf(getIn(error, ["details", "issues"]) ?? getIn(error, ["issues"])).flatMap(([, issue]) =>
    isRecord(issue) && Array.isArray(issue.path) && typeof issue.message === "string"
      ? { path: issue.path, message: issue.message }
      : [],
  );
