import { childrenOf, type Issue, isRecord, type Path } from "../../../../domain/data.js";
import { all, boolean, either, listOf, object, oneOf, optional, type Shape, string } from "../../../../domain/shape.js";

const block = all(
  object({ type: oneOf("text", "image") }),
  either(
    (given) => (given as { type: string }).type === "text",
    object({ text: string }),
    object({ data: string, mimeType: string }),
  ),
);

export const toolResult: Shape = object({
  content: listOf(block),
  isError: optional(boolean),
  terminate: optional(boolean),
});

const kindLost = (value: unknown): string | undefined => {
  if (typeof value === "number") return Number.isFinite(value) ? undefined : String(value);
  if (["bigint", "function", "symbol"].includes(typeof value)) return `a ${typeof value}`;
  const tag = isRecord(value) ? Object.prototype.toString.call(value).slice(8, -1) : "";
  return /^(Map|Set|Weak\w+|Error|RegExp|Promise|ArrayBuffer)$/.test(tag) ? `of the class ${tag}` : undefined;
};

/** The first member that JSON refuses or empties. An `undefined` is only absent, and a `toJSON` is meant. */
export const lostInJson = (given: unknown, path: Path = [], above: ReadonlyArray<unknown> = []): Issue | undefined => {
  if (above.includes(given)) return { path, message: "is circular" };
  const value = isRecord(given) && typeof given.toJSON === "function" ? given.toJSON() : given;
  const kind = kindLost(value);
  if (kind) return { path, message: `is ${kind}` };
  for (const [key, child] of childrenOf(value)) {
    const issue = lostInJson(child, [...path, key], [...above, given]);
    if (issue) return issue;
  }
  return undefined;
};
